/* Runs the two passes of a resize, a few rows of a tile at a time, so that what lies between them
 * stays in cache. */
#include "cpu/across.h"
#include "cpu/sum.h"

enum {
    /* Rows are best read from memory in long runs, and written so too. */
    SHRINK_TILE = 4096,
    GROWTH_TILE = 2048,
    FRESH_ROWS = 5, /* of fp32 per output, past which a block is summed in sweeps */
    STRONG_SHRINK_TAPS = 128,
    SHRINK_BAND_INPUTS = 64,  /* rows; more would fill the filter, but take memory */
    GROWTH_BAND_INPUTS = 8,   /* per tap: each band filters its first window's rows again */
    GROWTH_BAND_OUTPUTS = 64, /* at most */
    GROWTH_RING = 32,         /* filtered rows: a window, under a block long, and the next batch */
};

static bool filters_first(const hp_resize_plan *resize)
{
    return !resize->vertical_first && !resize->x.copies;
}

/* The block sums of one output row of one tile. */
static int64_t pending_floats(const hp_cpu_plan *cpu)
{
    return hp_sum_levels(cpu->plan->resize.y.taps) * hp_sum_stride(cpu->tile_columns);
}

/* The scratch after the horizontal pass's own. */
static float *between_passes(const hp_cpu_plan *cpu, const hp_band *band)
{
    return (float *)band->scratch + hp_across_scratch_bytes(cpu) / (int64_t)sizeof(float);
}

static int64_t ring_stride(const hp_cpu_plan *cpu)
{
    return cpu->tile_outputs + HP_MAX_LANES;
}

bool hp_cpu_prepare_resize(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    const hp_resize_plan *resize = &cpu->plan->resize;
    int64_t in = cpu->plan->in.shape.h, out = cpu->plan->out.shape.h;
    bool growing = filters_first(resize);
    if (!hp_across_prepare(cpu, &resize->x, growing ? GROWTH_TILE : SHRINK_TILE, arena, error))
        return false;
    cpu->scratch_bytes += (growing ? GROWTH_RING * ring_stride(cpu)
                                   : pending_floats(cpu) + hp_sum_stride(cpu->tile_columns)) *
                          (int64_t)sizeof(float);
    cpu->least_rows =
        growing ? hp_min(out * resize->y.taps * GROWTH_BAND_INPUTS / in, GROWTH_BAND_OUTPUTS)
                : hp_clamp(out * SHRINK_BAND_INPUTS / in, 1, HP_FILTER_ROWS);
    return true;
}

/* One output row's share of a tile, and the input rows that it may add now. */
typedef struct {
    int64_t plane, y;
    hp_range columns, arrived;
    float *pending;
} row_task;

/* Adds the blocks whose last row has just arrived. True if the row's last block is among them, and
 * `out` is written. Each block prefetches its share of the rows that the next output adds. */
static bool blend_down(const hp_cpu_plan *cpu, const hp_band *band, const row_task *task,
                       hp_row out)
{
    const hp_taps *down = &cpu->plan->resize.y;
    int64_t y = task->y, top = down->first[y], next = hp_min(y + 1, down->outputs - 1);
    hp_sum sum = {down->weight + y * down->taps, down->count[y], hp_range_size(task->columns),
                  task->pending};
    int64_t advance = down->first[next] + down->count[next] - top - sum.taps;
    if (advance > FRESH_ROWS && cpu->plan->in.type == HP_F32) {
        sum.sweep = HP_SWEEP;
        sum.running = between_passes(cpu, band) + pending_floats(cpu);
        advance = 0; /* so few streams the processor prefetches by itself */
    }
    hp_blend job;
    job.type = cpu->plan->in.type;
    job.ahead = advance * band->in->row_stride;
    for (int64_t first = hp_max(task->arrived.first - top, 0) / HP_BLOCK * HP_BLOCK;
         first < sum.taps; first += HP_BLOCK) {
        int64_t end = hp_min(first + HP_BLOCK, sum.taps);
        if (top + end > task->arrived.end)
            return false;
        hp_band_in_rows(band, task->plane, top + first, task->columns.first, end - first, job.row);
        job.leading = (int)hp_clamp(sum.taps - advance - first, 0, HP_BLOCK);
        hp_sum_block(cpu->kernels, &sum, first, &job, out);
    }
    return true;
}

/* Shrinking. Output `rows` are counted through all planes, to fill the filter however few they
 * are. Without a `feed` every window has arrived, and each row's sums are done before the next. */
static void blend_then_filter(const hp_cpu_plan *cpu, const hp_band *band, hp_range rows,
                              const hp_cpu_feed *feed)
{
    int64_t height = hp_range_size(rows), total = height * hp_tensor_planes(&cpu->plan->out);
    hp_filter filter = hp_across_start(cpu, band, cpu->plan->out.type);
    row_task task = {.arrived = feed ? band->rows : (hp_range){0, cpu->plan->in.shape.h},
                     .pending = between_passes(cpu, band)};
    for (int64_t first = 0; first < total; first += HP_FILTER_ROWS) {
        for (int64_t tile = 0; tile < cpu->tile_count; tile++) {
            filter.tile = cpu->tiles[tile];
            filter.rows = 0;
            task.columns = filter.tile.columns;
            task.plane = first / height;
            task.y = rows.first + first % height;
            for (int64_t i = hp_min(total - first, HP_FILTER_ROWS); i > 0; i--) {
                if (feed)
                    task.pending =
                        feed->sums +
                        ((task.plane * feed->live + task.y % feed->live) * cpu->tile_count + tile) *
                            pending_floats(cpu);
                hp_row out =
                    hp_row_from(hp_band_out(band, task.plane, task.y), filter.tile.outputs.first);
                if (cpu->across->copies)
                    blend_down(cpu, band, &task, out);
                else if (blend_down(cpu, band, &task,
                                    (hp_row){hp_across_line(&filter), HP_F32, false}))
                    filter.out[filter.rows++] = out.data;
                if (++task.y == rows.end) {
                    task.y = rows.first;
                    task.plane++;
                }
            }
            if (filter.rows)
                cpu->kernels->filter(&filter);
        }
    }
}

/* Growing, one tile of one plane: input rows are filtered in batches into a ring. */
static void filter_then_blend(const hp_cpu_plan *cpu, const hp_band *band, int64_t plane,
                              hp_filter *filter)
{
    const hp_taps *down = &cpu->plan->resize.y;
    hp_tile tile = filter->tile;
    hp_range inputs = hp_taps_span(down, band->rows);
    int64_t batch = cpu->grouped.near ? HP_FILTER_NEAR_ROWS : HP_FILTER_ROWS,
            stride = ring_stride(cpu);
    /* The smallest power of two that holds a window and the batch after it. */
    int64_t slots = GROWTH_RING;
    while (slots / 2 >= down->taps + batch)
        slots /= 2;
    float *ring = between_passes(cpu, band);
    hp_blend job;
    job.type = HP_F32;
    job.start = NULL;
    job.carries = 0;
    job.leading = HP_BLOCK;
    for (int64_t y = band->rows.first, row = inputs.first; y < band->rows.end; y++) {
        while (row < down->first[y] + down->count[y]) {
            for (filter->rows = 0; filter->rows < batch && row < inputs.end;
                 filter->rows++, row++) {
                hp_row in = hp_band_in(band, plane, row, tile.columns.first);
                hp_row line = {hp_across_line(filter), HP_F32, false};
                cpu->kernels->convert(&hp_plain_conversion, in, line, hp_range_size(tile.columns));
                filter->out[filter->rows] = ring + (row & (slots - 1)) * stride;
            }
            cpu->kernels->filter(filter);
        }
        job.weight = down->weight + y * down->taps;
        job.count = down->count[y];
        for (int k = 0; k < job.count; k++)
            job.row[k] = ring + ((down->first[y] + k) & (slots - 1)) * stride;
        cpu->kernels->blend(&job, hp_row_from(hp_band_out(band, plane, y), tile.outputs.first),
                            hp_range_size(tile.outputs));
    }
}

int64_t hp_cpu_run_resize(const hp_cpu_plan *cpu, const hp_band *band)
{
    if (!filters_first(&cpu->plan->resize)) {
        blend_then_filter(cpu, band, band->rows, NULL);
        return 0;
    }
    hp_filter filter = hp_across_start(cpu, band, HP_F32);
    for (int64_t plane = 0; plane < hp_tensor_planes(&cpu->plan->out); plane++) {
        for (int64_t tile = 0; tile < cpu->tile_count; tile++) {
            filter.tile = cpu->tiles[tile];
            filter_then_blend(cpu, band, plane, &filter);
        }
    }
    return 0;
}

bool hp_cpu_is_strong_shrink(const hp_plan *plan)
{
    return plan->kind == HP_PLAN_RESIZE && plan->resize.y.taps > STRONG_SHRINK_TAPS;
}

bool hp_cpu_feed_prepare(hp_cpu_feed *feed, const hp_cpu_plan *cpu, hp_arena *arena,
                         hp_error *error)
{
    const hp_taps *down = &cpu->plan->resize.y;
    *feed = (hp_cpu_feed){.cpu = cpu};
    for (int64_t y = 0; y < down->outputs; y++)
        feed->live = hp_max(feed->live, y + 1 - hp_cpu_feed_finished(feed, down->first[y]));
    feed->sums =
        hp_arena_alloc(arena, hp_tensor_planes(&cpu->plan->out) * feed->live * cpu->tile_count,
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
    const hp_taps *down = &feed->cpu->plan->resize.y;
    hp_range under_way = {hp_cpu_feed_finished(feed, band->rows.first), 0};
    for (under_way.end = under_way.first;
         under_way.end < down->outputs && down->first[under_way.end] < band->rows.end;)
        under_way.end++;
    blend_then_filter(feed->cpu, band, under_way, feed);
    feed->cpu->kernels->fence();
}
