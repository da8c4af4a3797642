/* One .npy or raw file that holds the results of many jobs, one after the other along N. */
#ifndef HP_PIPELINE_STACK_H
#define HP_PIPELINE_STACK_H

#include "pipeline/job.h"

/* Starts zeroed. */
typedef struct {
    hp_output output; /* its position stays where the samples start */
    bool open;
    bool in_order; /* it is a pipe, so each job has to wait for those before it */
    hp_type type;
    hp_dims item; /* the shape after N */
    hp_arena arena;
} hp_stack;

/* A job's place in a stack. */
typedef struct {
    int64_t first_item;
    /* Called before the job's first write if the stack is `in_order`. Returns, once the jobs
     * before it have ended, whether there is still a point in writing. */
    bool (*wait)(void *context);
    void *context;
} hp_stack_place;

/* How many items a planned job's result has: its N, or 1 under rank 4. */
int64_t hp_stack_items(const hp_job *job);

/* Opens the file for `items` items like those of a planned job, which gets any error. */
bool hp_stack_open(hp_stack *stack, const char *path, int64_t items, bool squeeze, hp_job *job);

/* Runs a planned job into its place, if its items are like the stack's. Threads may share the
 * stack. */
bool hp_stack_put(const hp_stack *stack, hp_job *job, const hp_stack_place *place);

/* Puts the file in place. Closing without that discards it. */
bool hp_stack_commit(hp_stack *stack, hp_error *error);
void hp_stack_close(hp_stack *stack);

#endif
