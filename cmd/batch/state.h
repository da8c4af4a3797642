/* What a batch is to do, and what the attempts at its inputs share while it runs. */
#ifndef HP_CMD_BATCH_STATE_H
#define HP_CMD_BATCH_STATE_H

#include "cmd/args/destination.h"
#include "cmd/args/shard.h"
#include "cmd/inputs/list.h"
#include "cmd/manifest/manifest.h"
#include "cmd/term/progress.h"
#include "measure/moments.h"
#include "pipeline/plan_cache.h"
#include "pipeline/stack.h"

/* Which of the files that the command reads is replaced by an input's output, under --force. */
typedef enum { CLI_REPLACES_NONE, CLI_REPLACES_OWN, CLI_REPLACES_OTHER } cli_replaces;

typedef struct {
    /* The caller sets these, owns what they point at, and zeroes the rest. */
    const hp_arg *shared; /* the command's shared options */
    const hp_recipe *recipe;
    cli_destination destination;
    int bench_runs;     /* 0 without --bench */
    cli_inputs *inputs; /* of all shards */
    cli_shard shard;

    const cli_input **chosen; /* the `count` inputs of this shard */
    int64_t count;
    bool has_parts;       /* some of them are tar archives, or are read as frames */
    hp_plan_cache *plans; /* one for each thread; NULL for a single input */
    cli_progress progress;
    cli_manifest *manifest;      /* NULL without --manifest */
    cli_manifest_index expected; /* with --check */
    cli_replaces *replaces;      /* for each of `inputs`; NULL if no output replaces any */

    hp_channel_moments moments; /* with --stats, of the `measured` inputs that have ended */
    int64_t measured;

    /* The rest is for --stack. */
    hp_stack stack;
    cli_file stack_file, stack_spool; /* behind the stack's `output` and `spool` */
    hp_arena stack_arena;
    atomic_bool stack_started; /* its shape is decided, so inputs may be put in side by side */
    atomic_bool stack_lost;    /* its file has failed, so the inputs that remain are not tried */
    bool stack_skipped;        /* --skip-existing has found it whole */
    int64_t *first_items; /* where each input starts, and the last ends; NULL for an item each */
    hp_range *kept_items; /* where the results so far are */
    int64_t kept_count, kept_room;
    int64_t stacked_items;             /* how many items the lines so far account for */
    cli_fingerprint stack_fingerprint; /* with --manifest, once the stack is written or skipped */
} cli_batch;

/* Whether the command has the shared option whose index is `option`, such as CLI_FORCE. */
static inline bool cli_batch_has(const cli_batch *batch, int option)
{
    return batch->shared[option].text;
}

/* Whether `input` is a container: a file whose parts are the inputs to work on. */
static inline bool cli_batch_is_container(const cli_batch *batch, const cli_input *input)
{
    return !input->part && (input->tar || cli_batch_has(batch, CLI_FRAMES));
}

/* Whether the parts of containers go into one output, an archive or a stream, for each of those. */
static inline bool cli_batch_joins_parts(const cli_batch *batch)
{
    return !cli_batch_has(batch, CLI_STACK) && !cli_batch_has(batch, CLI_CHECK) &&
           !cli_batch_has(batch, CLI_STATS) &&
           !(cli_batch_has(batch, CLI_FRAMES) && batch->destination.kind == CLI_TO_DIRECTORY);
}

/* Returns what the output of `input`, which is one of the batch's, replaces. */
static inline cli_replaces cli_batch_replaces(const cli_batch *batch, const cli_input *input)
{
    return batch->replaces && !input->part ? batch->replaces[input - batch->inputs->at]
                                           : CLI_REPLACES_NONE;
}

#endif
