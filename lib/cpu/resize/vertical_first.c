/* A resize whose rows are blended first, into the lines of the horizontal pass.
 *
 * A mild shrink sums its outputs in pairs, while it prefetches the rows of the next pair. Where
 * that would read too many rows at once, it goes in sweeps instead: the
 * next few input rows are added to every output under way, and so are read only once. Most bytes go
 * the way of cpu/resize/strips.h. An interleaved input is blended as it is, and the horizontal pass
 * separates its channels. */
#include "cpu/resize/vertical_first.h"

#include "cpu/resize/horizontal.h"
#include "cpu/resize/strips.h"
#include "cpu/resize/sum.h"

enum {
    PANEL_COLUMNS = 4096,   /* rows are best read from memory in long runs */
    PAIR_STREAMS = 8,       /* with more rows of floats coming from memory at once, it slows down */
    PAIR_BYTES = 256 << 10, /* of input, beside the filter's lines in a second-level cache */
    BAND_INPUTS = 64,       /* rows; more would fill the filter, but take memory */
    STRONG_SHRINK_TAPS = HP_COUNTED_TAPS,
};

/* How many outputs' windows end within the first `rows` inputs. */
static int64_t finished(const hp_taps *vertical, int64_t rows)
{
    int64_t low = 0, high = vertical->outputs;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (vertical->first[middle] + vertical->count[middle] <= rows)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The samples in `columns` of one input row. */
static int64_t samples_in(const hp_cpu_plan *cpu, int64_t columns)
{
    return columns * hp_tensor_pixel_samples(&cpu->plan->in);
}

/* The partial sums of one output row of one panel. */
static int64_t pending_floats(const hp_cpu_plan *cpu)
{
    return hp_sum_levels(cpu->plan->resize.y.taps) *
           hp_pending_stride(samples_in(cpu, cpu->panel_columns));
}

static int64_t input_rows(const hp_taps *vertical)
{
    return hp_range_size(hp_taps_span(vertical, (hp_range){0, vertical->outputs}));
}

/* How many input rows each output is the first to read. */
static int64_t fresh_rows(const hp_taps *vertical)
{
    return hp_min(input_rows(vertical) / vertical->outputs, vertical->taps);
}

static bool goes_in_pairs(const hp_cpu_plan *cpu)
{
    const hp_tensor *in = &cpu->plan->in;
    const hp_taps *vertical = &cpu->plan->resize.y;
    int64_t fresh = fresh_rows(vertical);
    int64_t held = (vertical->taps + 3 * fresh) * samples_in(cpu, cpu->panel_columns) *
                   hp_type_bytes(in->type);
    return vertical->taps <= HP_PAIR_TAPS && 2 * fresh <= PAIR_STREAMS && held <= PAIR_BYTES;
}

static int64_t most_under_way(const hp_taps *vertical)
{
    int64_t most = 0;
    for (int64_t y = 0; y < vertical->outputs; y++)
        most = hp_max(most, y + 1 - finished(vertical, vertical->first[y]));
    return most;
}

static int64_t band_outputs(const hp_plan *plan)
{
    return hp_clamp(plan->out.shape.h * BAND_INPUTS / input_rows(&plan->resize.y), 1,
                    HP_FILTER_ROWS);
}

/* Planes fill the filter together, but pixels need a band with enough rows of its own. And a panel
 * of a strong shrink is wide enough without all the channels. */
bool hp_vertical_first_reads_pixels(const hp_plan *plan, bool streamed)
{
    const hp_resize_plan *resize = &plan->resize;
    return resize->vertical_first && plan->out.shape.w < plan->in.shape.w && !resize->x.copies &&
           hp_max(resize->x.taps, resize->y.taps) <= STRONG_SHRINK_TAPS &&
           (!streamed || 4 * band_outputs(plan) >= 3 * (int64_t)HP_FILTER_ROWS);
}

bool hp_vertical_first_prepare(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    if (!hp_horizontal_prepare(cpu, &cpu->plan->resize.x, PANEL_COLUMNS, arena, error))
        return false;
    cpu->least_rows = band_outputs(cpu->plan);
    cpu->in_strips = hp_strips_suit(cpu);
    if (cpu->in_strips) {
        cpu->scratch_bytes = hp_horizontal_scratch_bytes(cpu);
        return hp_strips_prepare(cpu, arena, error);
    }
    cpu->ring_rows = goes_in_pairs(cpu) ? 0 : most_under_way(&cpu->plan->resize.y);
    cpu->scratch_bytes += cpu->ring_rows * pending_floats(cpu) * (int64_t)sizeof(float);
    return true;
}

/* One panel under way. Its filter is filled through all planes, however few rows each has. */
typedef struct {
    const hp_cpu_plan *cpu;
    const hp_band *band;
    int64_t plane;
    hp_filter filter;
} panel_run;

/* Where the vertical pass leaves row y. The filter must have room. */
static hp_row claim_row(panel_run *run, int64_t y)
{
    hp_filter *filter = &run->filter;
    hp_row out =
        hp_row_from(hp_band_out(run->band, run->plane, y),
                    filter->panel.outputs.first * hp_tensor_pixel_samples(&run->cpu->plan->out));
    if (filter->taps->copies)
        return out;
    hp_row line = {hp_horizontal_line(filter), HP_F32, false};
    filter->out[filter->rows++] = out.data;
    return line;
}

static void empty_filter(panel_run *run)
{
    if (run->filter.rows)
        run->cpu->kernels->filter(&run->filter);
    run->filter.rows = 0;
}

static int64_t panel_samples(const panel_run *run)
{
    return samples_in(run->cpu, hp_range_size(run->filter.panel.columns));
}

/* Sets up `job` for row y and, if it is before `end`, the next. The filter must have room. */
static void start_pair(panel_run *run, hp_blend *job, int64_t y, int64_t end)
{
    const hp_taps *vertical = &run->cpu->plan->resize.y;
    int64_t other = hp_min(y + 1, end - 1);
    job->type = run->cpu->plan->in.type;
    hp_sum_pair(job, vertical, (int64_t[]){y, other});
    job->series[0].out = claim_row(run, y);
    job->series[1].out = other == y ? job->series[0].out : claim_row(run, other);
    for (int i = 0; i < 2; i++)
        hp_band_in_rows(run->band, run->plane, vertical->first[i ? other : y],
                        run->filter.panel.columns.first, job->series[i].count,
                        job->row + job->series[i].first);
}

/* The input rows from the start of output y's window to that of the output `later` rows on. */
static int64_t advance_by(const hp_taps *vertical, int64_t y, int64_t later)
{
    return vertical->first[hp_min(y + later, vertical->outputs - 1)] - vertical->first[y];
}

static void shrink_in_pairs(panel_run *run)
{
    const hp_band *band = run->band;
    hp_blend job;
    for (int64_t y = band->rows.first; y < band->rows.end; y += 2) {
        if (run->filter.rows + hp_min(band->rows.end - y, 2) > HP_FILTER_ROWS)
            empty_filter(run);
        start_pair(run, &job, y, band->rows.end);
        int64_t advance = advance_by(&run->cpu->plan->resize.y, y, 2);
        job.leading = (int)hp_max(job.rows - advance, 0);
        job.ahead = advance * band->in->row_stride;
        run->cpu->kernels->blend_pair(&job, panel_samples(run));
    }
}

/* The rows in a sweep. More would crowd the cache. */
static int64_t sweep_rows(hp_type type)
{
    return type == HP_F32 ? 4 : type == HP_F16 ? 8 : 12;
}

/* Adds `inputs` to those of the `outputs` whose windows they meet. */
static void shrink_in_sweeps(panel_run *run, hp_range inputs, hp_range outputs, float *sums)
{
    const hp_cpu_plan *cpu = run->cpu;
    const hp_taps *vertical = &cpu->plan->resize.y;
    const hp_range columns = run->filter.panel.columns;
    const int64_t per_output = pending_floats(cpu), width = panel_samples(run);
    hp_blend job;
    job.type = cpu->plan->in.type;
    /* Each sweep prefetches the whole of the next. */
    const int64_t sweep = sweep_rows(job.type);
    job.leading = 0;
    job.ahead = sweep * run->band->in->row_stride;
    for (int64_t top = inputs.first; top < inputs.end; top += sweep) {
        job.rows = (int)hp_min(inputs.end - top, sweep);
        job.series_count = 0;
        hp_band_in_rows(run->band, run->plane, top, columns.first, job.rows, job.row);
        for (int64_t y = outputs.first; y < outputs.end && vertical->first[y] < top + job.rows;
             y++) {
            bool ends = vertical->first[y] + vertical->count[y] <= top + job.rows;
            hp_sum sum = {vertical, y, sums + y % cpu->ring_rows * per_output, width};
            hp_sum_add(&job, &sum, top, ends ? claim_row(run, y) : (hp_row){0});
            outputs.first += ends;
            if (run->filter.rows == HP_FILTER_ROWS || job.series_count + 2 > HP_BLEND_SERIES) {
                cpu->kernels->blend(&job, width);
                job.series_count = 0;
                empty_filter(run);
            }
        }
        if (job.series_count)
            cpu->kernels->blend(&job, width);
    }
}

/* With an `accumulator`, the band's rows are inputs. */
static void shrink(const hp_cpu_plan *cpu, const hp_band *band,
                   const hp_cpu_accumulator *accumulator)
{
    const hp_taps *vertical = &cpu->plan->resize.y;
    const int64_t planes = hp_tensor_planes(&cpu->plan->in);
    panel_run run = {cpu, band, 0, hp_horizontal_start(cpu, band, cpu->plan->out.type)};
    for (int64_t panel = 0; panel < cpu->panel_count; panel++) {
        run.filter.panel = cpu->panels[panel];
        for (run.plane = 0; run.plane < planes; run.plane++) {
            if (accumulator)
                shrink_in_sweeps(
                    &run, band->rows,
                    (hp_range){finished(vertical, band->rows.first), vertical->outputs},
                    accumulator->sums +
                        (panel * planes + run.plane) * cpu->ring_rows * pending_floats(cpu));
            else if (cpu->ring_rows)
                shrink_in_sweeps(&run, hp_taps_span(vertical, band->rows), band->rows,
                                 hp_horizontal_scratch_end(cpu, band));
            else
                shrink_in_pairs(&run);
        }
        empty_filter(&run);
    }
}

void hp_vertical_first_run(const hp_cpu_plan *cpu, const hp_band *band)
{
    if (cpu->in_strips)
        hp_strips_run(cpu, band);
    else
        shrink(cpu, band, NULL);
}

bool hp_cpu_is_strong_shrink(const hp_plan *plan)
{
    return plan->kind == HP_PLAN_RESIZE && plan->resize.y.taps > STRONG_SHRINK_TAPS;
}

bool hp_cpu_accumulator_prepare(hp_cpu_accumulator *accumulator, const hp_cpu_plan *cpu,
                                hp_arena *arena, hp_error *error)
{
    int64_t rows = cpu->panel_count * hp_tensor_planes(&cpu->plan->in) * cpu->ring_rows;
    accumulator->cpu = cpu;
    accumulator->sums =
        hp_arena_alloc(arena, rows, pending_floats(cpu) * (int64_t)sizeof(float), error);
    return accumulator->sums != NULL;
}

int64_t hp_cpu_accumulator_finished(const hp_cpu_accumulator *accumulator, int64_t rows)
{
    return finished(&accumulator->cpu->plan->resize.y, rows);
}

void hp_cpu_accumulator_add(const hp_cpu_accumulator *accumulator, const hp_band *band)
{
    shrink(accumulator->cpu, band, accumulator);
    accumulator->cpu->kernels->fence();
}
