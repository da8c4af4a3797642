/* Runs filters across slices or channels. */
#include "cpu/resize/sum.h"
#include "cpu/runners.h"

bool hp_cpu_prepare_mix(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    (void)arena, (void)error;
    const hp_plan *plan = cpu->plan;
    cpu->scratch_bytes = hp_sum_levels(plan->mix.taps.taps) * hp_pending_stride(plan->in.shape.w) *
                         (int64_t)sizeof(float);
    return true;
}

/* The planes along the mixed axis: those of one channel, or of one slice. */
typedef struct {
    int64_t first_in, first_out, step;
} plane_run;

/* Output `output` and the next, if there is one, with every row from `rows`. */
static void mix_pair(const hp_cpu_plan *cpu, const hp_band *band, plane_run planes, int64_t output,
                     hp_range rows)
{
    const hp_taps *taps = &cpu->plan->mix.taps;
    int64_t outputs[2] = {output, hp_min(output + 1, taps->outputs - 1)};
    hp_blend job;
    job.type = cpu->plan->in.type;
    hp_sum_pair(&job, taps, outputs);
    for (int64_t y = rows.first; y < rows.end; y++) {
        const uint8_t *in = hp_band_in(band, planes.first_in, y, 0).data;
        for (int i = 0; i < 2; i++) {
            hp_row_series *series = &job.series[i];
            series->out = hp_band_out(band, planes.first_out + outputs[i] * planes.step, y);
            for (int k = 0; k < series->count; k++)
                job.row[series->first + k] =
                    in + (taps->first[outputs[i]] + k) * planes.step * band->in->plane_stride;
        }
        cpu->kernels->blend_pair(&job, cpu->plan->in.shape.w);
    }
}

static void mix_blocks(const hp_cpu_plan *cpu, const hp_band *band, plane_run planes,
                       int64_t output, hp_range rows)
{
    const hp_taps *taps = &cpu->plan->mix.taps;
    hp_sum sum = {taps, output, band->scratch, cpu->plan->in.shape.w};
    hp_range window = hp_taps_span(taps, (hp_range){output, output + 1});
    hp_blend job;
    job.type = cpu->plan->in.type;
    for (int64_t y = rows.first; y < rows.end; y++) {
        for (int64_t top = window.first; top < window.end; top += HP_BLOCK) {
            job.rows = job.leading = (int)hp_min(window.end - top, HP_BLOCK);
            for (int64_t k = 0; k < job.rows; k++)
                job.row[k] = hp_band_in(band, planes.first_in + (top + k) * planes.step, y, 0).data;
            job.series_count = 0;
            hp_sum_add(&job, &sum, top,
                       hp_band_out(band, planes.first_out + output * planes.step, y));
            cpu->kernels->blend(&job, sum.width);
        }
    }
}

int64_t hp_cpu_run_mix(const hp_cpu_plan *cpu, const hp_band *band)
{
    enum { ROWS = 8 }; /* few enough that a plane's rows are still cached for its next output */
    const hp_taps *taps = &cpu->plan->mix.taps;
    const hp_shape in = cpu->plan->in.shape, out = cpu->plan->out.shape;
    const bool slices = cpu->plan->mix.axis == HP_AXIS_D, in_pairs = taps->taps <= HP_PAIR_TAPS;
    for (int64_t top = band->rows.first; top < band->rows.end; top += ROWS) {
        hp_range rows = {top, hp_min(top + ROWS, band->rows.end)};
        for (int64_t i = 0; i < (slices ? in.c : in.d); i++) {
            plane_run planes =
                slices ? (plane_run){i * in.d, i * out.d, 1} : (plane_run){i, i, in.d};
            for (int64_t output = 0; output < taps->outputs; output += in_pairs ? 2 : 1)
                (in_pairs ? mix_pair : mix_blocks)(cpu, band, planes, output, rows);
        }
    }
    return 0;
}
