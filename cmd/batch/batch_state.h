/* What a batch is to do, and what its tasks share while it runs. */
#ifndef HP_CMD_BATCH_BATCH_STATE_H
#define HP_CMD_BATCH_BATCH_STATE_H

#include "cmd/args/destination.h"
#include "cmd/args/shard.h"
#include "cmd/batch/manifest.h"
#include "cmd/term/progress.h"
#include "pipeline/stack.h"

/* Which of the command's files an input's output replaces, under --force. */
typedef enum { CLI_REPLACES_NONE, CLI_REPLACES_OWN, CLI_REPLACES_OTHER } cli_replaces;

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    const hp_arg *shared;
    const hp_recipe *recipe;
    cli_destination destination;
    int bench_runs;
    cli_inputs *inputs; /* of all shards */
    cli_shard shard;

    const cli_input **chosen; /* this shard's */
    int64_t count;
    cli_progress progress;
    cli_manifest *manifest; /* with --manifest */
    cli_records expected;   /* with --check */
    cli_replaces *replaces; /* for each of `inputs`; NULL if no output replaces any */

    hp_stack stack;
    atomic_bool stack_open;
    atomic_bool stack_lost; /* its file has failed, so the inputs that remain are not tried */
    bool stack_skipped;
    int64_t *first_items; /* where each input starts, and the last ends; NULL for an item each */
    hp_range *kept_items; /* the places of the results so far */
    int64_t kept_count, kept_room;
    int64_t stacked_items;
    hp_fingerprint stack_file; /* with --manifest, once the stack is written or skipped */
} cli_batch;

/* Whether the common option of that index was given. */
static inline bool cli_batch_has(const cli_batch *batch, int option)
{
    return batch->shared[option].text;
}

static inline cli_replaces cli_batch_replaces(const cli_batch *batch, const cli_input *input)
{
    return batch->replaces ? batch->replaces[input - batch->inputs->at] : CLI_REPLACES_NONE;
}

#endif
