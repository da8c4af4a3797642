/* Runs the two passes of a resize, a row at a time, so that what lies between stays in cache. */
#include <string.h>

#include "cpu/sum.h"

enum {
    STRONG_SHRINK_TAPS = 128,
    GROWTH_BAND_INPUTS = 8, /* per tap: each band filters its first window's rows again */
};

static int64_t input_width(const hp_cpu_plan *cpu)
{
    return cpu->columns.end - cpu->columns.first;
}

/* The scratch starts with the padded row that the horizontal pass reads. */
static int64_t line_floats(const hp_cpu_plan *cpu)
{
    return hp_sum_stride(input_width(cpu) + hp_lane_taps_padding(&cpu->across));
}

static bool filters_first(const hp_resize_plan *resize)
{
    return !resize->vertical_first && !resize->x.copies;
}

bool hp_cpu_prepare_resize(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    const hp_plan *plan = cpu->plan;
    const hp_resize_plan *resize = &plan->resize;
    if (!hp_cpu_arrange_taps(cpu, &resize->x, arena, error))
        return false;
    int64_t rest = hp_sum_levels(resize->y.taps) * hp_sum_stride(input_width(cpu));
    if (filters_first(resize)) {
        rest = resize->y.taps * hp_sum_stride(plan->out.shape.w);
        cpu->least_rows = hp_min(
            GROWTH_BAND_INPUTS * (resize->y.taps - 1) * plan->out.shape.h / plan->in.shape.h + 1,
            64);
    }
    cpu->scratch_bytes = (line_floats(cpu) + rest) * (int64_t)sizeof(float);
    return true;
}

/* What is read past the line is dropped, but stray subnormals there would be slow. */
static hp_row start_line(const hp_cpu_plan *cpu, const hp_band *band)
{
    float *line = band->scratch;
    memset(line + input_width(cpu), 0, (line_floats(cpu) - input_width(cpu)) * sizeof *line);
    return (hp_row){line, HP_F32, false};
}

/* Adds the blocks of output row y whose last input row is in `arrived`, and finishes the row if
 * its last block is among them. */
static void blend_then_filter(const hp_cpu_plan *cpu, const hp_band *band, int64_t plane, int64_t y,
                              hp_range arrived, float *pending)
{
    const hp_resize_plan *resize = &cpu->plan->resize;
    hp_sum sum = {resize->y.weight + y * resize->y.taps, resize->y.count[y], input_width(cpu),
                  pending};
    int64_t top = resize->y.first[y];
    hp_row line = {band->scratch, HP_F32, false};
    hp_blend job;
    job.type = cpu->plan->in.type;
    for (int64_t first = hp_max(arrived.first - top, 0) / HP_BLOCK * HP_BLOCK; first < sum.taps;
         first += HP_BLOCK) {
        int64_t end = hp_min(first + HP_BLOCK, sum.taps);
        if (top + end > arrived.end)
            return;
        for (int64_t k = first; k < end; k++)
            job.row[k - first] = hp_band_in(band, plane, top + k, cpu->columns.first).data;
        hp_sum_block(cpu->kernels, &sum, first, &job,
                     resize->x.copies ? hp_band_out(band, plane, y) : line);
    }
    if (!resize->x.copies)
        cpu->kernels->filter(&cpu->across, line.data, hp_band_out(band, plane, y));
}

/* Growing: filtered input rows wait in a ring of one tap window, which is under a block long. */
static void filter_then_blend(const hp_cpu_plan *cpu, const hp_band *band, int64_t plane,
                              hp_row line)
{
    const hp_taps *down = &cpu->plan->resize.y;
    int64_t width = cpu->plan->out.shape.w, stride = hp_sum_stride(width);
    float *ring = (float *)line.data + line_floats(cpu);
    int32_t held[HP_BLOCK];
    memset(held, -1, sizeof held);
    hp_blend job;
    job.type = HP_F32;
    job.carries = 0;
    for (int64_t y = band->rows.first; y < band->rows.end; y++) {
        job.weight = down->weight + y * down->taps;
        job.count = down->count[y];
        int32_t row = down->first[y], slot = row % down->taps;
        for (int k = 0; k < job.count; k++, row++, slot = slot + 1 < down->taps ? slot + 1 : 0) {
            float *filtered = ring + slot * stride;
            job.row[k] = filtered;
            if (held[slot] == row)
                continue;
            held[slot] = row;
            cpu->kernels->convert(&hp_plain_conversion,
                                  hp_band_in(band, plane, row, cpu->columns.first), line,
                                  input_width(cpu));
            cpu->kernels->filter(&cpu->across, line.data, (hp_row){filtered, HP_F32, false});
        }
        cpu->kernels->blend(&job, hp_band_out(band, plane, y), width);
    }
}

int64_t hp_cpu_run_resize(const hp_cpu_plan *cpu, const hp_band *band)
{
    hp_row line = start_line(cpu, band);
    hp_range all = {0, cpu->plan->in.shape.h};
    for (int64_t plane = 0; plane < hp_tensor_planes(&cpu->plan->out); plane++) {
        if (filters_first(&cpu->plan->resize))
            filter_then_blend(cpu, band, plane, line);
        else
            for (int64_t y = band->rows.first; y < band->rows.end; y++)
                blend_then_filter(cpu, band, plane, y, all, (float *)line.data + line_floats(cpu));
    }
    return 0;
}

bool hp_cpu_is_strong_shrink(const hp_plan *plan)
{
    return plan->kind == HP_PLAN_RESIZE && plan->resize.y.taps > STRONG_SHRINK_TAPS;
}

static int64_t pending_floats(const hp_cpu_plan *cpu)
{
    return hp_sum_levels(cpu->plan->resize.y.taps) * hp_sum_stride(input_width(cpu));
}

bool hp_cpu_feed_prepare(hp_cpu_feed *feed, const hp_cpu_plan *cpu, hp_arena *arena,
                         hp_error *error)
{
    const hp_taps *down = &cpu->plan->resize.y;
    *feed = (hp_cpu_feed){.cpu = cpu};
    for (int64_t y = 0; y < down->outputs; y++)
        feed->live = hp_max(feed->live, y + 1 - hp_cpu_feed_finished(feed, down->first[y]));
    feed->sums = hp_arena_alloc(arena, hp_tensor_planes(&cpu->plan->out) * feed->live,
                                pending_floats(cpu) * (int64_t)sizeof(float), error);
    return feed->sums != NULL;
}

int64_t hp_cpu_feed_finished(const hp_cpu_feed *feed, int64_t rows)
{
    const hp_taps *down = &feed->cpu->plan->resize.y;
    int64_t low = 0, high = down->outputs;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (down->first[middle] + down->count[middle] <= rows)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void hp_cpu_feed_run(const hp_cpu_feed *feed, const hp_band *band)
{
    const hp_cpu_plan *cpu = feed->cpu;
    const hp_taps *down = &cpu->plan->resize.y;
    int64_t first = hp_cpu_feed_finished(feed, band->rows.first);
    start_line(cpu, band);
    for (int64_t plane = 0; plane < hp_tensor_planes(&cpu->plan->out); plane++) {
        for (int64_t y = first; y < down->outputs && down->first[y] < band->rows.end; y++) {
            float *pending =
                feed->sums + (plane * feed->live + y % feed->live) * pending_floats(cpu);
            blend_then_filter(cpu, band, plane, y, band->rows, pending);
        }
    }
    cpu->kernels->fence();
}
