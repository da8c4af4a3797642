/* Runs a recipe on a command's inputs. One file is a batch of one. */
#ifndef HP_CMD_BATCH_H
#define HP_CMD_BATCH_H

#include "cmd/destination.h"
#include "cmd/manifest.h"
#include "cmd/progress.h"
#include "cmd/shard.h"
#include "pipeline/stack.h"

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    const cli_arg *common;
    const hp_recipe *recipe;
    const cli_step *steps; /* as many as the recipe has, or NULL if none has a side input */
    cli_destination destination;
    int bench_runs;
    cli_inputs *inputs; /* of all shards */
    cli_shard shard;

    const cli_input **chosen; /* this shard's */
    int64_t count;
    cli_progress progress;
    cli_manifest *manifest; /* with --manifest */
    cli_records expected;   /* with --check */

    hp_stack stack;
    atomic_bool stack_open;
    atomic_bool stack_lost; /* its file has failed, so the inputs that remain are not tried */
    bool stack_skipped;
    int64_t *first_items; /* where each input starts, and the last ends; NULL for an item each */
} cli_batch;

/* Whether the common option of that index was given. */
static inline bool cli_batch_has(const cli_batch *batch, int option)
{
    return batch->common[option].text;
}

/* Refuses batch options that clash or could have no effect. */
void cli_batch_check_options(const cli_command *command, const cli_destination *destination);

/* Refuses inputs that the destination cannot take, or that would write one output. */
void cli_batch_check_inputs(const cli_batch *batch);

/* Returns the exit status. */
int cli_batch_run(cli_batch *batch);

#endif
