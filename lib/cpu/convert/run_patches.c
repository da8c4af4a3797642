/* Runs plans that lay each patch out as a row. */
#include <string.h>

#include "cpu/runners.h"

enum { ROWS_AT_ONCE = 32, CHUNK = 16 };

/* A patch's rows are too short to be worth a call of memcpy. The last chunk may overlap. */
HP_INLINE void copy_short(uint8_t *to, const uint8_t *from, int64_t bytes)
{
    if (bytes < CHUNK) {
        memcpy(to, from, bytes);
        return;
    }
    for (int64_t at = 0; at < bytes - CHUNK; at += CHUNK)
        memcpy(to + at, from + at, CHUNK);
    memcpy(to + bytes - CHUNK, from + bytes - CHUNK, CHUNK);
}

/* Writes channel `c` of the patch at `corner`, whose rows have `bytes`. */
static void copy_patch(uint8_t *out, const hp_band *band, int64_t c, hp_corner corner, int64_t size,
                       int64_t bytes)
{
    const void *rows[ROWS_AT_ONCE];
    for (int64_t y = 0; y < size; y += ROWS_AT_ONCE) {
        int64_t count = hp_min(size - y, ROWS_AT_ONCE);
        hp_band_in_rows(band, c, corner.y + y, corner.x, count, rows);
        for (int64_t k = 0; k < count; k++, out += bytes)
            copy_short(out, rows[k], bytes);
    }
}

int64_t hp_cpu_run_patches(const hp_cpu_plan *cpu, const hp_band *band)
{
    const hp_plan *plan = cpu->plan;
    int64_t size = plan->patches.size, parts = plan->out.shape.c;
    int64_t bytes = size * hp_type_bytes(plan->out.type), whole = size * bytes;
    for (int64_t row = band->rows.first; row < band->rows.end; row++) {
        hp_corner corner = hp_patch_corner(&plan->patches, plan->in.shape.w, row);
        for (int64_t part = 0; part < parts; part++) {
            uint8_t *out = hp_band_out(band, part, row).data;
            for (int64_t c = part; c < plan->in.shape.c; c += parts) {
                copy_patch(out, band, c, corner, size, bytes);
                for (int64_t copy = 1; copy < plan->patches.repeat; copy++)
                    memcpy(out + copy * whole, out, whole);
                out += plan->patches.repeat * whole;
            }
        }
    }
    return 0;
}
