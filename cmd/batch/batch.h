/* Runs a recipe on a command's inputs, several at a time. One file is a batch of one.
 *
 * A batch is a source, the work and a sink. The source (source.h) turns the inputs into units
 * (unit.h). The work (work.h) runs them on all threads and ends them in order. The sink (sink.h)
 * decides what becomes of each, and gets every output from the registry (registry.h). */
#ifndef HP_CMD_BATCH_BATCH_H
#define HP_CMD_BATCH_BATCH_H

#include "cmd/args/destination.h"
#include "cmd/args/options.h"
#include "cmd/manifest/manifest.h"
#include "models/model.h"
#include "pipeline/plan_cache.h"

typedef struct cli_sink cli_sink;         /* in sink.h */
typedef struct cli_registry cli_registry; /* in registry.c */
typedef struct cli_joint cli_joint;       /* in joint.h */

typedef struct {
    /* The caller sets these, owns what they point at, and zeroes the rest. */
    const hp_command *command;
    hp_recipe *recipe;
    cli_destination destination;
    cli_inputs *inputs; /* of all shards */
    cli_shard shard;
    int64_t min_size[HP_AXES]; /* zeros without --min-size */
    const cli_sink *sink;
    const hp_model *model; /* under --all-tensors, the one whose whole dict is written */

    const cli_input **chosen; /* the `count` inputs of this shard */
    int64_t count;
    bool has_parts;       /* some of them are containers */
    hp_plan_cache *plans; /* one for each thread; NULL for a single input */
    cli_progress progress;
    cli_manifest *manifest; /* NULL without --manifest */
    cli_key recipe_key;     /* with that, of all in the command that decides a result */
    bool lines_first; /* an output's line goes into the manifest before the output is in place */
    cli_registry *registry;
    cli_joint *joint; /* the output of all inputs, if the sink makes only one */
    void *state;      /* the sink's own */
} cli_batch;

/* Whether the command has the shared option whose index is `option`, such as CLI_FORCE. */
static inline bool cli_batch_has(const cli_batch *batch, int option)
{
    return batch->command->shared[option].text;
}

/* Whether `input` is a container: a file whose parts are the pictures to work on. */
static inline bool cli_batch_is_container(const cli_batch *batch, const cli_input *input)
{
    return input->tar || cli_batch_has(batch, CLI_FRAMES);
}

/* Whether an input has several results, whose names are told apart by a number. */
static inline bool cli_batch_numbers_results(const cli_batch *batch)
{
    return cli_batch_has(batch, CLI_FRAMES) || cli_batch_has(batch, CLI_SPLIT);
}

/* Whether this run works on `input`. */
static inline bool cli_batch_takes(const cli_batch *batch, const cli_input *input)
{
    return !input->set_aside &&
           cli_shard_has(batch->shard, input->shard_name ? input->shard_name : input->name);
}

#endif
