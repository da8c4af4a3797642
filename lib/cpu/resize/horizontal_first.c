/* A resize whose input rows are filtered, in batches, into a ring, and blended from there. */
#include "cpu/resize/horizontal_first.h"

#include "cpu/resize/horizontal.h"
#include "cpu/resize/sum.h"

enum {
    PANEL_OUTPUTS = 4096, /* rows are best written to memory in long runs */
    BAND_INPUTS = 8,      /* per tap: each band filters its first window's rows again */
    BAND_OUTPUTS = 64,    /* at most */
};

static int64_t batch_rows(const hp_cpu_plan *cpu)
{
    return cpu->grouped.near ? HP_FILTER_NEAR_ROWS : HP_FILTER_ROWS;
}

/* The smallest power of two that holds any two neighbours' windows, and the rest of a batch. */
static int64_t ring_rows(const hp_cpu_plan *cpu)
{
    const hp_taps *vertical = &cpu->plan->resize.y;
    int64_t longest = vertical->taps, rows = 1;
    for (int64_t y = 0; y + 1 < vertical->outputs; y++)
        longest = hp_max(longest, hp_range_size(hp_taps_span(vertical, (hp_range){y, y + 2})));
    while (rows < longest + batch_rows(cpu) - 1)
        rows *= 2;
    return rows;
}

static int64_t ring_stride(const hp_cpu_plan *cpu)
{
    return cpu->panel_outputs + HP_MAX_LANES;
}

bool hp_horizontal_first_prepare(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    const hp_plan *plan = cpu->plan;
    if (!hp_horizontal_prepare(cpu, &plan->resize.x, PANEL_OUTPUTS, arena, error))
        return false;
    cpu->ring_rows = ring_rows(cpu);
    cpu->scratch_bytes += cpu->ring_rows * ring_stride(cpu) * (int64_t)sizeof(float);
    cpu->least_rows = hp_min(
        plan->out.shape.h * plan->resize.y.taps * BAND_INPUTS / plan->in.shape.h, BAND_OUTPUTS);
    return true;
}

static void resize_panel(const hp_cpu_plan *cpu, const hp_band *band, int64_t plane,
                         hp_filter *filter)
{
    const hp_taps *vertical = &cpu->plan->resize.y;
    const hp_panel panel = filter->panel;
    const hp_range inputs = hp_taps_span(vertical, band->rows);
    const int64_t batch = batch_rows(cpu), stride = ring_stride(cpu), mask = cpu->ring_rows - 1;
    float *ring = hp_horizontal_scratch_end(cpu, band);
    hp_blend job;
    job.type = HP_F32;
    for (int64_t y = band->rows.first, row = inputs.first; y < band->rows.end; y += 2) {
        int64_t other = hp_min(y + 1, band->rows.end - 1);
        while (row < vertical->first[other] + vertical->count[other]) {
            for (filter->rows = 0; filter->rows < batch && row < inputs.end;
                 filter->rows++, row++) {
                hp_row in = hp_band_in(band, plane, row, panel.columns.first);
                hp_row line = {hp_horizontal_line(filter), HP_F32, false};
                cpu->kernels->convert(&hp_plain_conversion, in, line, hp_range_size(panel.columns));
                filter->out[filter->rows] = (uint8_t *)(ring + (row & mask) * stride);
            }
            cpu->kernels->filter(filter);
        }
        hp_sum_pair(&job, vertical, (int64_t[]){y, other});
        for (int i = 0; i < 2; i++) {
            hp_row_series *series = &job.series[i];
            int64_t output = i ? other : y;
            series->out = hp_row_from(hp_band_out(band, plane, output), panel.outputs.first);
            for (int k = 0; k < series->count; k++)
                job.row[series->first + k] = ring + ((vertical->first[output] + k) & mask) * stride;
        }
        cpu->kernels->blend_pair(&job, hp_range_size(panel.outputs));
    }
}

void hp_horizontal_first_run(const hp_cpu_plan *cpu, const hp_band *band)
{
    hp_filter filter = hp_horizontal_start(cpu, band, HP_F32);
    for (int64_t plane = 0; plane < hp_tensor_planes(&cpu->plan->out); plane++) {
        for (int64_t panel = 0; panel < cpu->panel_count; panel++) {
            filter.panel = cpu->panels[panel];
            resize_panel(cpu, band, plane, &filter);
        }
    }
}
