/* Runs plans that lay each patch out as a row. */
#include <string.h>

#include "cpu/runners.h"

/* Copies one line of a patch. The usual ones, of 14 or 16 floats, are too short to be worth a call,
 * and go as two halves that may overlap. The output is seldom in the cache. */
HP_INLINE void copy_line(uint8_t *to, const uint8_t *from, int64_t bytes)
{
    enum { HALF = 32, WRITE_AHEAD = 2048 };
    __builtin_prefetch(to + WRITE_AHEAD, 1);
    if (bytes < HALF || bytes - HALF > HALF) {
        memcpy(to, from, bytes);
        return;
    }
    memcpy(to, from, HALF);
    memcpy(to + bytes - HALF, from + bytes - HALF, HALF);
}

/* The patch at `corner`, in the input's channels that make one channel of the output. */
typedef struct {
    hp_corner corner;
    int64_t first_channel, channels;
    int64_t stride; /* the bytes from one of those channels to the next */
} patch;

static void write_planes(const hp_plan *plan, const hp_band *band, patch in, uint8_t *out)
{
    enum { LINES_AT_ONCE = 32 };
    int64_t size = plan->patches.size, repeat = plan->patches.repeat;
    int64_t bytes = size * hp_type_bytes(plan->out.type);
    const void *lines[LINES_AT_ONCE];
    for (int64_t y = 0; y < size; y += LINES_AT_ONCE) {
        int64_t count = hp_min(size - y, LINES_AT_ONCE);
        hp_band_in_rows(band, in.first_channel, in.corner.y + y, in.corner.x, count, lines);
        uint8_t *to = out + y * bytes;
        for (int64_t c = 0; c < in.channels; c++)
            for (int64_t copy = 0; copy < repeat; copy++, to += size * bytes)
                for (int64_t k = 0; k < count; k++)
                    copy_line(to + k * bytes, (const uint8_t *)lines[k] + c * in.stride, bytes);
    }
}

static void write_pixels(const hp_cpu_plan *cpu, const hp_band *band, patch in, uint8_t *out)
{
    hp_type type = cpu->plan->out.type;
    int64_t size = cpu->plan->patches.size, repeat = cpu->plan->patches.repeat;
    int64_t bytes = hp_type_bytes(type), depth = in.channels * repeat;
    for (int64_t y = 0; y < size; y++, out += size * depth * bytes) {
        const uint8_t *line = hp_band_in(band, in.first_channel, in.corner.y + y, in.corner.x).data;
        if (repeat == 1)
            cpu->kernels->merge(line, in.stride, out, type, depth, size);
        else
            for (int64_t i = 0; i < size * depth; i++)
                memcpy(out + i * bytes, line + i % depth / repeat * in.stride + i / depth * bytes,
                       bytes);
    }
}

int64_t hp_cpu_run_patches(const hp_cpu_plan *cpu, const hp_band *band)
{
    const hp_plan *plan = cpu->plan;
    int64_t parts = plan->out.shape.c;
    patch in = {.channels = plan->in.shape.c / parts, .stride = parts * band->in->plane_stride};
    for (int64_t row = band->rows.first; row < band->rows.end; row++) {
        in.corner = hp_patch_corner(&plan->patches, plan->in.shape.w, row);
        for (in.first_channel = 0; in.first_channel < parts; in.first_channel++) {
            uint8_t *out = hp_band_out(band, in.first_channel, row).data;
            if (plan->patches.channels_last)
                write_pixels(cpu, band, in, out);
            else
                write_planes(plan, band, in, out);
        }
    }
    return 0;
}
