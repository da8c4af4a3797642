/* Runs filters across slices or channels. */
#include "cpu/sum.h"

bool hp_cpu_prepare_mix(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    (void)arena, (void)error;
    const hp_plan *plan = cpu->plan;
    cpu->scratch_bytes = hp_sum_levels(plan->mix.taps.taps) * hp_sum_stride(plan->in.shape.w) *
                         (int64_t)sizeof(float);
    return true;
}

static void mix_row(const hp_cpu_plan *cpu, const hp_band *band, int64_t c, int64_t z, int64_t y)
{
    const hp_plan *plan = cpu->plan;
    const hp_taps *taps = &plan->mix.taps;
    bool slices = plan->mix.axis == HP_AXIS_D;
    int64_t output = slices ? z : c, depth = plan->in.shape.d, step = slices ? 1 : depth;
    int64_t first_plane = (slices ? c * depth : z) + taps->first[output] * step;
    hp_sum sum = {taps->weight + output * taps->taps, taps->count[output], plan->in.shape.w,
                  band->scratch};
    hp_blend job;
    job.type = plan->in.type;
    job.leading = HP_BLOCK;
    for (int64_t first = 0; first < sum.taps; first += HP_BLOCK) {
        for (int64_t k = first; k < hp_min(first + HP_BLOCK, sum.taps); k++)
            job.row[k - first] = hp_band_in(band, first_plane + k * step, y, 0).data;
        hp_sum_block(cpu->kernels, &sum, first, &job,
                     hp_band_out(band, c * plan->out.shape.d + z, y));
    }
}

int64_t hp_cpu_run_mix(const hp_cpu_plan *cpu, const hp_band *band)
{
    enum { ROWS = 8 }; /* few enough that a plane's rows are still cached for its next output */
    hp_shape shape = cpu->plan->out.shape;
    for (int64_t top = band->rows.first; top < band->rows.end; top += ROWS)
        for (int64_t c = 0; c < shape.c; c++)
            for (int64_t z = 0; z < shape.d; z++)
                for (int64_t y = top; y < hp_min(top + ROWS, band->rows.end); y++)
                    mix_row(cpu, band, c, z, y);
    return 0;
}
