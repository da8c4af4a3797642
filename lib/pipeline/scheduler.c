#include "pipeline/scheduler.h"

#include <pthread.h>

/* A task's input and output then fit a second-level cache, and it outweighs its scheduling. */
enum { BAND_BYTES = 192 << 10 };
/* A small image has bands of a few rows instead, or faulting its rings in would take longest. */
enum { SMALL_BAND_ROWS = 16, SMALL_BAND_BYTES = 48 << 10 };
/* How much a ring may grow to keep more than two threads busy in the stage that makes its rows, and
 * in the stage that takes them. */
enum { MOST_BYTES_MAKING = 72 << 20, MOST_BYTES_TAKING = 24 << 20 };

hp_stage *hp_pipeline_add(hp_pipeline *pipeline, int64_t task_count, hp_error *error)
{
    int64_t task_bytes = sizeof(hp_task) + sizeof(int64_t) + sizeof(bool);
    hp_stage *stage = hp_arena_zeroed(
        pipeline->arena, 1, (int64_t)sizeof *stage + hp_mul(task_count, task_bytes), error);
    if (!stage)
        return NULL;
    stage->task_count = task_count;
    stage->tasks = (hp_task *)(stage + 1);
    stage->keep = (int64_t *)(stage->tasks + task_count);
    stage->done = (bool *)(stage->keep + task_count);
    stage->before = pipeline->last;
    *(pipeline->last ? &pipeline->last->after : &pipeline->first) = stage;
    pipeline->last = stage;
    return stage;
}

hp_stage *hp_pipeline_add_bands(hp_pipeline *pipeline, hp_shape shape, int64_t height,
                                hp_error *error)
{
    int64_t items = hp_max(height / shape.h, 1), bands = hp_div_up(shape.h, height);
    hp_stage *stage = hp_pipeline_add(pipeline, hp_mul(hp_div_up(shape.n, items), bands), error);
    for (int64_t i = 0; stage && i < stage->task_count; i++) {
        int64_t item = i / bands * items, first = item * shape.h + i % bands * height;
        int64_t end = hp_min(first + height, hp_min(item + items, shape.n) * shape.h);
        stage->tasks[i] = (hp_task){{first, end}, {first, end}};
    }
    return stage;
}

int64_t hp_pipeline_band_height(const hp_pipeline *pipeline, int64_t row_bytes, int64_t least)
{
    int64_t bytes = hp_clamp(hp_mul(row_bytes, SMALL_BAND_ROWS), SMALL_BAND_BYTES, BAND_BYTES);
    return hp_max((pipeline->band_bytes ? pipeline->band_bytes : bytes) / row_bytes,
                  hp_max(least, 1));
}

int64_t hp_pipeline_row_bytes(const hp_tensor *tensor)
{
    return hp_mul(hp_tensor_row_bytes(tensor), hp_tensor_planes(tensor));
}

static void find_rows_to_keep(hp_stage *stage)
{
    int64_t keep = INT64_MAX / 2;
    for (int64_t i = stage->task_count - 1; i >= 0; i--) {
        hp_range needs = stage->tasks[i].needs;
        stage->keep[i] = keep = needs.end > needs.first ? hp_min(keep, needs.first) : keep;
    }
}

/* How many rows the ring after `stage` holds. To rule out a deadlock, it needs the most rows that
 * the next stage holds at once, and one band more. The rest lets both stages have a task on every
 * thread. */
static int64_t ring_capacity(const hp_stage *stage, int threads)
{
    const hp_stage *next = stage->after;
    int64_t rows = hp_tensor_rows(&stage->out.tensor), band = 1, held = 1;
    for (int64_t i = 0; i < stage->task_count; i++)
        band = hp_max(band, stage->tasks[i].makes.end - stage->tasks[i].makes.first);
    for (int64_t i = 0; i < next->task_count; i++)
        held = hp_max(held, next->tasks[i].needs.end - next->keep[i]);
    int64_t advance = hp_min(hp_div_up(rows, next->task_count), held);
    int64_t makers = stage->ordered ? hp_min(threads, 2) : threads;
    int64_t takers = next->ordered ? hp_min(threads, 2) : threads;
    /* A band of a huge image may be a whole row of a file's tiles, too much for every thread. */
    int64_t row_bytes = hp_max(hp_pipeline_row_bytes(&stage->out.tensor), 1);
    int64_t making = hp_min(makers * band, hp_max(MOST_BYTES_MAKING / row_bytes, 2 * band));
    int64_t taking = hp_min((takers - 1) * advance, hp_max(MOST_BYTES_TAKING / row_bytes, advance));
    int64_t capacity = held + making + taking;
    return hp_min(next->whole_items ? hp_round_up(capacity, stage->out.tensor.shape.h) : capacity,
                  rows);
}

typedef struct {
    hp_pipeline *pipeline;
    uint8_t *scratch;
    int64_t scratch_bytes;
    pthread_mutex_t lock; /* guards the rest, and the stages' progress */
    pthread_cond_t changed;
    int64_t tasks, tasks_left;
    bool failed;
    hp_error *error;
} scheduler;

static int64_t rows_made(const hp_stage *stage)
{
    if (stage->finished == stage->task_count)
        return hp_tensor_rows(&stage->out.tensor);
    return stage->tasks[stage->finished].makes.first;
}

static bool is_ready(const hp_stage *stage)
{
    if (stage->started == stage->task_count || (stage->ordered && stage->started > stage->finished))
        return false;
    const hp_task *task = &stage->tasks[stage->started];
    if (stage->before && rows_made(stage->before) < task->needs.end)
        return false;
    const hp_stage *next = stage->after;
    if (!next)
        return true;
    /* It may overwrite neither rows that are still needed nor rows that are still being made. */
    int64_t oldest = rows_made(stage);
    if (next->finished < next->task_count)
        oldest = hp_min(oldest, next->keep[next->finished]);
    return task->makes.end - oldest <= stage->out.capacity;
}

/* Ordered stages, the codecs, bound the whole run, so they go first, and stay on their thread and
 * in its cache. Otherwise the last stage goes first, taking rows while they are warm. */
static hp_stage *choose(const hp_pipeline *pipeline, hp_stage *previous)
{
    if (previous && previous->ordered && is_ready(previous))
        return previous;
    for (hp_stage *stage = pipeline->first; stage; stage = stage->after)
        if (stage->ordered && is_ready(stage))
            return stage;
    for (hp_stage *stage = pipeline->last; stage; stage = stage->before)
        if (is_ready(stage))
            return stage;
    return NULL;
}

static bool run_task(hp_stage *stage, int64_t index, void *scratch, hp_error *error)
{
    hp_task task = stage->tasks[index];
    hp_work work = {.index = index, .needs = task.needs, .makes = task.makes, .scratch = scratch};
    work.out = hp_view_at(&stage->out, task.makes.first);
    if (stage->before)
        work.in = hp_view_at(&stage->before->out, task.needs.first);
    return stage->run(stage->state, &work, error) &&
           (!stage->observer.take || task.makes.end == task.makes.first ||
            stage->observer.take(stage->observer.state, &work.out, task.makes, error));
}

static void work_through(void *context, int worker)
{
    scheduler *shared = context;
    const hp_watcher *watcher = shared->pipeline->watcher;
    hp_stage *stage = NULL;
    hp_error error;
    pthread_mutex_lock(&shared->lock);
    while (shared->tasks_left && !shared->failed) {
        stage = choose(shared->pipeline, stage);
        if (!stage) {
            pthread_cond_wait(&shared->changed, &shared->lock);
            continue;
        }
        int64_t index = stage->started++;
        bool more = choose(shared->pipeline, NULL) != NULL;
        pthread_mutex_unlock(&shared->lock);
        if (more) /* each thread that finds work wakes at most one other */
            pthread_cond_signal(&shared->changed);
        bool ok = run_task(stage, index, shared->scratch + worker * shared->scratch_bytes, &error);
        pthread_mutex_lock(&shared->lock);
        if (!ok && !shared->failed) {
            shared->failed = true;
            *shared->error = error;
        }
        stage->done[index] = true;
        while (stage->finished < stage->started && stage->done[stage->finished])
            stage->finished++;
        shared->tasks_left--;
        if (watcher && watcher->advance)
            watcher->advance(watcher->context, 1 - (double)shared->tasks_left / shared->tasks);
    }
    pthread_cond_broadcast(&shared->changed);
    pthread_mutex_unlock(&shared->lock);
}

static int64_t bytes_needed(const hp_pipeline *pipeline)
{
    int64_t bytes = pipeline->held_bytes;
    for (const hp_stage *stage = pipeline->first; stage && stage->after; stage = stage->after) {
        int64_t rows = stage->out.data ? 0 : ring_capacity(stage, 1);
        bytes =
            hp_min(bytes + hp_mul(rows, hp_pipeline_row_bytes(&stage->out.tensor)), HP_TOO_LARGE);
    }
    return bytes;
}

bool hp_pipeline_run(hp_pipeline *pipeline, hp_warnings *warnings, hp_error *error)
{
    scheduler shared = {.pipeline = pipeline,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER,
                        .error = error};
    int64_t most_tasks = 1;
    for (hp_stage *stage = pipeline->first; stage; stage = stage->after) {
        find_rows_to_keep(stage);
        most_tasks = hp_max(most_tasks, stage->task_count);
        shared.tasks_left = shared.tasks += stage->task_count;
        shared.scratch_bytes =
            hp_max(shared.scratch_bytes, hp_round_up(stage->scratch_bytes, HP_ALIGNMENT));
    }
    if (pipeline->watcher)
        pipeline->threads =
            pipeline->watcher->admit(pipeline->watcher->context, bytes_needed(pipeline));
    int threads = (int)hp_min(most_tasks, pipeline->threads);
    for (hp_stage *stage = pipeline->first; stage && stage->after; stage = stage->after) {
        hp_tensor tensor = stage->out.tensor;
        if (!stage->out.data && !hp_view_alloc(&stage->out, &tensor, ring_capacity(stage, threads),
                                               pipeline->arena, error))
            return false;
    }
    shared.scratch = hp_arena_alloc(pipeline->arena, threads, shared.scratch_bytes, error);
    if (!shared.scratch)
        return false;

    hp_pool_run(pipeline->pool, threads, work_through, &shared);
    for (hp_stage *stage = pipeline->first; stage && !shared.failed; stage = stage->after)
        if (stage->report)
            stage->report(stage->state, warnings);
    return !shared.failed;
}
