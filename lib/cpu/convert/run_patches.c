/* Runs plans that lay each patch out as a row. */
#include <string.h>

#include "cpu/runners.h"

int64_t hp_cpu_run_patches(const hp_cpu_plan *cpu, const hp_band *band)
{
    const hp_plan *plan = cpu->plan;
    int64_t size = plan->patches.size, parts = plan->out.shape.c;
    int64_t bytes = size * hp_type_bytes(plan->out.type);
    for (int64_t row = band->rows.first; row < band->rows.end; row++) {
        hp_corner corner = hp_patch_corner(&plan->patches, plan->in.shape.w, row);
        for (int64_t part = 0; part < parts; part++) {
            uint8_t *out = hp_band_out(band, part, row).data;
            for (int64_t c = part; c < plan->in.shape.c; c += parts)
                for (int64_t copy = 0; copy < plan->patches.repeat; copy++)
                    for (int64_t y = 0; y < size; y++, out += bytes)
                        memcpy(out, hp_band_in(band, c, corner.y + y, corner.x).data, bytes);
        }
    }
    return 0;
}
