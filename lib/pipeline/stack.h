/* One array output that holds the results of many jobs, one after the other along N.
 *
 * Call hp_stack_start, then hp_stack_put for each job, and then hp_stack_close_gaps unless the
 * stack has exactly the items that it was started with. */
#ifndef HP_PIPELINE_STACK_H
#define HP_PIPELINE_STACK_H

#include "pipeline/job.h"

/* A stack owns nothing, so it needs no closing. */
typedef struct {
    /* The caller sets these, and keeps the outputs open until the stack is complete. */
    hp_output *output;
    hp_output *spool; /* NULL, or a seekable output for the items until hp_stack_close_gaps */
    bool squeeze;     /* the stack's shape has no axes of size 1 */

    /* The stack's own. */
    const hp_codec *format;
    hp_write_options options;
    hp_type type;
    hp_dims item;  /* the shape after N */
    int64_t start; /* where the first item is put, in bytes */
} hp_stack;

/* A job's place in a stack. */
typedef struct {
    int64_t first_item;
    /* If items go straight to a stream, this is called with `context` before the job's first write.
     * It waits until the jobs before this one have ended, and returns whether there is still a
     * point in writing. */
    bool (*wait)(void *context);
    void *context;
} hp_stack_place;

/* Returns how many items the result of the planned `job` has: its N, or 1 under rank 4. */
int64_t hp_stack_items(const hp_job *job);

/* Returns the shape of each of those items. An H,W result gains a channel axis. */
hp_dims hp_stack_item_dims(const hp_job *job);

/* Returns the shape of the stack if it has `items` items. */
hp_dims hp_stack_dims(const hp_stack *stack, int64_t items);

/* Starts a stack of up to `items` items, with the format, type and item shape of the planned `job`.
 * HP_TOO_LARGE leaves room for any number. If the output is seekable or there is a spool, a further
 * call starts afresh. Returns false with the job's error set. */
bool hp_stack_start(hp_stack *stack, int64_t items, hp_job *job);

/* Runs the planned `job` into its `place`. Returns false with the job's error set, as when its
 * items are unlike the stack's. Threads may share the stack. */
bool hp_stack_put(const hp_stack *stack, hp_job *job, const hp_stack_place *place);

/* After the last job: leaves in the output only the items in the `count` ascending ranges of
 * `kept`, and makes its header say so. It needs a seekable output or a spool. Returns false with
 * `error` set. */
bool hp_stack_close_gaps(hp_stack *stack, const hp_range *kept, int64_t count, hp_error *error);

#endif
