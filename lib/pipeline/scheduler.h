/* The scheduler: moves bands of rows through a line of stages, on any number of threads.
 *
 * Each stage is a list of tasks, and each task states the rows that it needs from the stage before
 * and the rows that it makes. Between two stages lies a ring of rows, as small as those statements
 * allow, so memory follows an image's width. A whole tensor is the case of one band. */
#ifndef HP_PIPELINE_SCHEDULER_H
#define HP_PIPELINE_SCHEDULER_H

#include "core/tensor.h"
#include "core/threads.h"

/* `needs` may be empty. The `makes` of a stage's tasks follow one another, and may be empty. */
typedef struct {
    hp_range needs, makes;
} hp_task;

/* One task, ready to run. */
typedef struct {
    int64_t index;
    hp_range needs, makes;
    hp_view in, out; /* reaching those rows */
    void *scratch;
} hp_work;

/* Something that is given rows. Rows that span items cover them whole. */
typedef struct {
    bool (*take)(void *state, const hp_view *view, hp_range rows, hp_error *error);
    void *state;
} hp_row_consumer;

typedef struct hp_stage hp_stage;
struct hp_stage {
    bool (*run)(void *state, const hp_work *work, hp_error *error);
    void (*report)(void *state, hp_warnings *warnings); /* after a successful pipeline; optional */
    void *state;
    hp_task *tasks;
    int64_t task_count, scratch_bytes;
    bool ordered;     /* one task at a time, in order */
    bool whole_items; /* the ring before it must not split an item */
    hp_view out; /* set its tensor if the stage makes rows; with `data` too, it is used whole */
    hp_row_consumer
        observer; /* optional: is shown the rows that each task has made, on its thread */

    /* The scheduler's own. */
    hp_stage *before, *after;
    int64_t started, finished; /* tasks; all below `finished` are done */
    int64_t *keep;             /* per task: the first row that it or a later one needs */
    bool *done;
};

/* Whoever runs several pipelines at once, or shows their progress. */
typedef struct {
    /* Before the first task: may wait until `bytes` of memory can be spared, and returns the
     * number of threads to use. */
    int (*admit)(void *context, int64_t bytes);
    /* After each task, on one thread at a time. `done` ends at 1. Optional. */
    void (*advance)(void *context, double done);
    void *context;
} hp_watcher;

typedef struct {
    hp_arena *arena;
    hp_pool *pool; /* may be NULL for one thread */
    int threads;
    int64_t band_bytes;        /* how much a task should touch; 0 for what suits a cache */
    int64_t held_bytes;        /* what the stages will hold apart from their rings */
    const hp_watcher *watcher; /* optional */
    hp_stage *first, *last;
} hp_pipeline;

/* Appends a zeroed stage with room for its tasks. NULL on failure. */
hp_stage *hp_pipeline_add(hp_pipeline *pipeline, int64_t task_count, hp_error *error);

/* Appends a stage whose tasks make bands of `shape`, and need the same rows. A band is within one
 * item or, from a height of one item up, is whole items. */
hp_stage *hp_pipeline_add_bands(hp_pipeline *pipeline, hp_shape shape, int64_t height,
                                hp_error *error);

/* The height of a band that touches `row_bytes` per row, and has at least `least` rows. */
int64_t hp_pipeline_band_height(const hp_pipeline *pipeline, int64_t row_bytes, int64_t least);

/* The bytes of one row of every plane. */
int64_t hp_pipeline_row_bytes(const hp_tensor *tensor);

/* Runs every task, stopping at the first that fails. */
bool hp_pipeline_run(hp_pipeline *pipeline, hp_warnings *warnings, hp_error *error);

#endif
