/* Runs one pass of an integer filter. */
#include <string.h>

#include "cpu/runners.h"

bool hp_cpu_prepare_exact(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    const hp_exact_plan *exact = &cpu->plan->exact;
    cpu->scratch_bytes = exact->taps.taps * (int64_t)sizeof(void *);
    if (exact->axis != HP_AXIS_W)
        return true;
    if (!hp_cpu_arrange_taps(cpu, &exact->taps, arena, error))
        return false;
    cpu->scratch_bytes = cpu->columns.end - cpu->columns.first + hp_lane_taps_padding(&cpu->across);
    return true;
}

static void filter_row(const hp_cpu_plan *cpu, const hp_band *band, int64_t plane, int64_t y)
{
    memcpy(band->scratch, hp_band_in(band, plane, y, cpu->columns.first).data,
           cpu->columns.end - cpu->columns.first);
    cpu->kernels->filter_exact(cpu->plan->exact.rule, &cpu->across, band->scratch,
                               hp_band_out(band, plane, y).data);
}

static void blend_row(const hp_cpu_plan *cpu, const hp_band *band, int64_t plane, int64_t y)
{
    const hp_exact_plan *exact = &cpu->plan->exact;
    const hp_taps *taps = &exact->taps;
    hp_shape shape = cpu->plan->out.shape;
    bool down = exact->axis == HP_AXIS_H;
    int64_t output = down ? y : plane / shape.d;
    const void **rows = band->scratch;
    for (int64_t k = 0; k < taps->taps; k++) {
        int64_t input = taps->first[output] + hp_min(k, taps->count[output] - 1);
        rows[k] = down ? hp_band_in(band, plane, input, 0).data
                       : hp_band_in(band, input * shape.d + plane % shape.d, y, 0).data;
    }
    cpu->kernels->blend_exact(exact->rule, rows, taps->fixed + output * taps->taps, taps->taps,
                              hp_band_out(band, plane, y).data, shape.w);
}

int64_t hp_cpu_run_exact(const hp_cpu_plan *cpu, const hp_band *band)
{
    bool across = cpu->plan->exact.axis == HP_AXIS_W;
    for (int64_t plane = 0; plane < hp_tensor_planes(&cpu->plan->out); plane++)
        for (int64_t y = band->rows.first; y < band->rows.end; y++)
            (across ? filter_row : blend_row)(cpu, band, plane, y);
    return 0;
}
