#include "cpu/resize/strips.h"

#include "cpu/resize/horizontal.h"

static int64_t row_samples(const hp_tensor *tensor)
{
    return tensor->shape.w * hp_tensor_pixel_samples(tensor);
}

bool hp_strips_suit(const hp_cpu_plan *cpu)
{
    const hp_plan *plan = cpu->plan;
    return cpu->kernels->lanes > 1 && plan->in.type == HP_U8 && !plan->resize.x.copies &&
           !cpu->grouped.near && plan->resize.y.taps <= HP_STRIP_TAPS &&
           row_samples(&plan->in) >= HP_STRIP_VECTORS * (int64_t)cpu->kernels->lanes;
}

/* Estimates save time on each input, and cost some on each output, the more so for long windows.
 * They pay from a shrink by 2.5 for a triangle, by three for a cubic, and never for Lanczos. */
static bool estimates_pay(const hp_resize_plan *resize)
{
    const hp_taps *x = &resize->x, *y = &resize->y;
    int64_t width = hp_range_size(hp_taps_span(x, (hp_range){0, x->outputs}));
    int64_t height = hp_range_size(hp_taps_span(y, (hp_range){0, y->outputs}));
    int64_t taps = (int64_t)y->taps * y->outputs, least = taps <= 3 * height ? 6 : 9;
    return width * height >= least * x->outputs * y->outputs && y->taps > 4 && taps <= 5 * height &&
           x->taps <= HP_COUNTED_TAPS;
}

bool hp_strips_prepare(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    const hp_plan *plan = cpu->plan;
    if (plan->out.type != HP_U8 || !estimates_pay(&plan->resize))
        return true;
    cpu->estimates = hp_estimates_make(&plan->resize, arena, error);
    return cpu->estimates != NULL;
}

/* Adds output row `y` of `plane` to the job, which has that plane's inputs up to `listed`. */
static void add_line(const hp_cpu_plan *cpu, const hp_band *band, int64_t plane, int64_t y,
                     int64_t listed, hp_strips *job)
{
    const hp_taps *vertical = &cpu->plan->resize.y;
    const int64_t count = vertical->count[y], end = vertical->first[y] + count;
    const int64_t fresh = hp_min(end - listed, count);
    const int at = job->lines++;
    const int64_t rows = at ? job->line[at - 1].first + job->line[at - 1].count : 0;
    hp_band_in_rows(band, plane, end - fresh, 0, fresh, job->row + rows);
    job->line[at] =
        (hp_strip_line){rows + fresh - count, count, vertical->weight + y * vertical->taps};
    if (cpu->estimates) {
        job->line[at].rounded = cpu->estimates[y].rounded;
        job->line[at].ramps = cpu->estimates[y].ramps;
        job->line[at].follows = listed > 0;
        job->unit[at] = cpu->estimates[y].unit;
        job->lowest[at] = cpu->estimates[y].lowest;
        job->highest[at] = cpu->estimates[y].highest;
    }
}

/* If too many estimates are in doubt, the rest of the lines are made in the plan's way. */
static void make_lines(const hp_cpu_plan *cpu, hp_filter *filter, hp_strips *job)
{
    const hp_range outputs = {0, cpu->horizontal->outputs};
    const uint64_t rows = job->line[job->lines - 1].first + job->line[job->lines - 1].count;
    for (int64_t k = 0; k < job->taps; k++)
        job->row[rows + k] = job->row[rows - 1];
    filter->rows = job->lines;
    filter->panel.outputs = outputs;
    job->estimates = cpu->estimates != NULL;
    filter->panel.outputs.first = cpu->kernels->filter(filter);
    job->estimates = false;
    for (int line = 0; line < job->lines; line++)
        filter->out[line] += filter->panel.outputs.first * hp_tensor_pixel_samples(&cpu->plan->out);
    if (filter->panel.outputs.first < outputs.end)
        cpu->kernels->filter(filter);
    job->lines = 0;
}

/* The lines are filled through all planes, however few rows each has. */
void hp_strips_run(const hp_cpu_plan *cpu, const hp_band *band)
{
    const hp_tensor *in = &cpu->plan->in;
    const hp_taps *vertical = &cpu->plan->resize.y;
    hp_strips job;
    job.taps = vertical->taps;
    job.width = row_samples(in);
    job.lines = 0;
    for (int line = 0; line < HP_FILTER_ROWS; line++)
        job.unit[line] = job.lowest[line] = job.highest[line] = 0;
    hp_filter filter = hp_horizontal_start(cpu, band, cpu->plan->out.type);
    filter.strips = &job;
    for (int64_t plane = 0; plane < hp_tensor_planes(in); plane++) {
        int64_t listed = 0;
        for (int64_t y = band->rows.first; y < band->rows.end; y++) {
            if (job.lines == 0) {
                int64_t next = hp_min(y + HP_FILTER_ROWS, vertical->outputs - 1);
                job.below = (vertical->first[next] - vertical->first[y]) * band->in->row_stride;
                listed = 0;
            }
            filter.out[job.lines] = hp_band_out(band, plane, y).data;
            add_line(cpu, band, plane, y, listed, &job);
            listed = vertical->first[y] + vertical->count[y];
            if (job.lines == HP_FILTER_ROWS)
                make_lines(cpu, &filter, &job);
        }
    }
    if (job.lines)
        make_lines(cpu, &filter, &job);
}
