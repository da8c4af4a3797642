/* One array output that holds the results of many jobs, one after the other along N.
 *
 * If the number of items is known beforehand, call hp_stack_start, then hp_stack_put for each job,
 * and then hp_stack_close_gaps if some may have failed. If it is not, call hp_stack_render and
 * hp_stack_append for each job, and always end with hp_stack_close_gaps. */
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
    hp_dims item;     /* the shape after N */
    int64_t start;    /* where the first item is put, in bytes */
    int64_t appended; /* items */
} hp_stack;

/* Describes one job's result: `items` items of the shape `item`. */
typedef struct {
    hp_type type;
    hp_dims item;
    int64_t items;
} hp_stack_entry;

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

/* Starts a stack of `items` items, with the format, type and item shape of the planned `job`. If
 * the output is seekable or there is a spool, a further call starts afresh. Returns false with the
 * job's error set. */
bool hp_stack_start(hp_stack *stack, int64_t items, hp_job *job);

/* Runs the planned `job` into its `place`. Returns false with the job's error set, as when its
 * items are unlike the stack's. Threads may share the stack. */
bool hp_stack_put(const hp_stack *stack, hp_job *job, const hp_stack_place *place);

/* Runs the planned `job`, writes its bare samples to the seekable `output`, and describes them in
 * `entry`. Returns false with the job's error set. */
bool hp_stack_render(hp_job *job, const hp_output *output, hp_stack_entry *entry);

/* Adds the `samples` of `entry` after all earlier ones. The first entry decides the stack's shape,
 * and `recipe` its format. It needs a seekable output or a spool. Returns false with `error` set,
 * which names no file if the entry is unlike the first. Not thread-safe. */
bool hp_stack_append(hp_stack *stack, const hp_recipe *recipe, const hp_stack_entry *entry,
                     const void *samples, hp_error *error);

/* After the last job: leaves in the output only the items in the `count` ascending ranges of
 * `kept`, and makes its header say so. It needs a seekable output or a spool. Returns false with
 * `error` set. */
bool hp_stack_close_gaps(hp_stack *stack, const hp_range *kept, int64_t count, hp_error *error);

#endif
