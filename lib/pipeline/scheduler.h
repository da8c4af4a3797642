/* The scheduler: moves bands of rows through a line of stages, on any number of threads.
 *
 * Each stage is a list of tasks, and each task states the rows that it needs from the stage before
 * and the rows that it makes. Between two stages lies a ring of rows, as small as those statements
 * allow, so memory follows an image's width. A whole tensor is the case of one band. */
#ifndef HP_PIPELINE_SCHEDULER_H
#define HP_PIPELINE_SCHEDULER_H

#include "core/tensor.h"
#include "core/threads.h"

/* The rows that a task reads from the stage before, and the rows that it writes. Either may be
 * empty. The `makes` of a stage's tasks follow one another without gaps. */
typedef struct {
    hp_range needs, makes;
} hp_task;

/* One task, as its stage's `run` gets it. */
typedef struct {
    int64_t index; /* among the stage's tasks */
    hp_range needs, makes;
    hp_view in, out; /* they can address those rows */
    void *scratch;   /* the stage's `scratch_bytes`, for this thread alone */
} hp_work;

/* Something that is given finished rows. `rows` lie within one item, or are whole items. */
typedef struct {
    bool (*take)(void *state, const hp_view *view, hp_range rows, hp_error *error);
    void *state;
} hp_row_consumer;

/* Whoever adds a stage fills in the first part. */
typedef struct hp_stage hp_stage;
struct hp_stage {
    /* Does one task. It is called on several threads at once, unless the stage is `ordered`. */
    bool (*run)(void *state, const hp_work *work, hp_error *error);
    /* Optional: adds the stage's warnings, once the whole pipeline has succeeded. */
    void (*report)(void *state, hp_warnings *warnings);
    void *state;
    hp_task *tasks;
    int64_t task_count, scratch_bytes;
    bool ordered;     /* one task at a time, in order */
    bool whole_items; /* an item must lie in one piece in the ring before this stage */
    /* Set its tensor if the stage makes rows. Set all of it to have them go to a whole tensor of
     * your own, and not to a ring. */
    hp_view out;
    /* Optional: is shown the rows that each task has made, on that task's thread. */
    hp_row_consumer observer;

    /* The scheduler's own. */
    hp_stage *before, *after;
    int64_t started, finished; /* counts of tasks; all below `finished` are done */
    int64_t *keep;             /* per task: the first row that it or a later one needs */
    bool *done;                /* per task */
};

/* The hooks of a caller that runs several pipelines at once, or shows their progress. */
typedef struct {
    /* Before the first task: may wait until `bytes` of memory can be spared, and returns the
     * number of threads to use. */
    int (*admit)(void *context, int64_t bytes);
    /* After each task, on one thread at a time. `done` ends at 1. Optional. */
    void (*advance)(void *context, double done);
    void *context;
    int usual_threads; /* what `admit` returns unless memory is short */
} hp_watcher;

/* A line of stages. Set the first part, add the stages in order, and run it once. */
typedef struct {
    hp_arena *arena; /* owns the stages and the rings */
    hp_pool *pool;   /* may be NULL for one thread */
    int threads;
    int64_t band_bytes;        /* how much a task should touch; 0 for what suits a cache */
    int64_t held_bytes;        /* what the stages will hold apart from their rings */
    const hp_watcher *watcher; /* optional */

    hp_stage *first, *last;
} hp_pipeline;

/* Appends a zeroed stage with room for `task_count` tasks. NULL if there is no memory. */
hp_stage *hp_pipeline_add(hp_pipeline *pipeline, int64_t task_count, hp_error *error);

/* The same, with tasks that each make a band of up to `height` rows of `shape`, and need those same
 * rows. A band lies within one item, or is whole items if `height` is an item's or more. */
hp_stage *hp_pipeline_add_bands(hp_pipeline *pipeline, hp_shape shape, int64_t height,
                                hp_error *error);

/* A good height for a band that touches `row_bytes` per row. It is at least `least`. */
int64_t hp_pipeline_band_height(const hp_pipeline *pipeline, int64_t row_bytes, int64_t least);

/* The bytes of one row of every plane. */
int64_t hp_pipeline_row_bytes(const hp_tensor *tensor);

/* Allocates the rings and runs every task. It stops at the first that fails, with that one's error.
 * Otherwise the stages add to `warnings`. */
bool hp_pipeline_run(hp_pipeline *pipeline, hp_warnings *warnings, hp_error *error);

#endif
