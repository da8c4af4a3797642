/* One .npy or raw file that holds the results of many jobs, one after the other along N. */
#ifndef HP_PIPELINE_STACK_H
#define HP_PIPELINE_STACK_H

#include "pipeline/job.h"

/* Starts zeroed, but for the first two fields. */
typedef struct {
    bool squeeze;       /* the file's shape has no axes of size 1 */
    bool may_have_gaps; /* jobs may fail, so hp_stack_close_gaps will be called */

    hp_output output;
    hp_output spool; /* holds the items until then, if `output` cannot be rearranged */
    bool open, spooled;
    bool in_order; /* items go straight to a pipe, so each job has to wait for those before it */
    hp_format format;
    hp_type type;
    hp_dims item;  /* the shape after N */
    int64_t start; /* where the first item is put, in bytes */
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

/* The shape of each of them. An H,W result gains a channel axis. */
hp_dims hp_stack_item_dims(const hp_job *job);

/* Opens the file for `items` items like those of a planned job, which gets any error. If the stack
 * `may_have_gaps`, a further call starts it afresh. */
bool hp_stack_open(hp_stack *stack, const char *path, int64_t items, hp_job *job);

/* Runs a planned job into its place, if its items are like the stack's. Threads may share the
 * stack. */
bool hp_stack_put(const hp_stack *stack, hp_job *job, const hp_stack_place *place);

/* After the last job: leaves in the output only the items in the `count` ranges of `kept`, which
 * ascend, and makes its header say so. */
bool hp_stack_close_gaps(hp_stack *stack, const hp_range *kept, int64_t count, hp_error *error);

/* Discards the file, unless the caller has committed `output`. */
void hp_stack_close(hp_stack *stack);

#endif
