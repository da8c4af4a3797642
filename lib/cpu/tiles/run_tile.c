/* Runs plans that cut pictures into tiles. */
#include "cpu/runners.h"

int64_t hp_cpu_run_tile(const hp_cpu_plan *cpu, const hp_band *band)
{
    const hp_plan *plan = cpu->plan;
    const hp_tiling *tiling = plan->tile.tiling;
    hp_tile_place place = hp_tiling_place(tiling, band->item);
    int64_t left = hp_tiling_start(&tiling[HP_AXIS_W], place.index[HP_AXIS_W]);
    int64_t top = hp_tiling_start(&tiling[HP_AXIS_H], place.index[HP_AXIS_H]);
    hp_band picture = {.in = band->in, .item = place.picture};
    for (int64_t plane = 0; plane < hp_tensor_planes(&plan->out); plane++)
        for (int64_t y = band->rows.first; y < band->rows.end; y++)
            cpu->kernels->convert(&hp_plain_conversion, hp_band_in(&picture, plane, top + y, left),
                                  hp_band_out(band, plane, y), plan->out.shape.w);
    return 0;
}
