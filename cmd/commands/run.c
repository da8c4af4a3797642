#include "cmd/commands/run.h"

#include <string.h>

#include "cmd/args/common.h"
#include "cmd/args/device.h"
#include "cmd/batch/batch.h"
#include "cmd/memory.h"
#include "cmd/preset.h"
#include "cmd/term/messages.h"
#include "cmd/values.h"
#include "pipeline/side_input.h"
#include "steps/resize.h"

static cli_batch start_batch(const cli_command *command, hp_recipe *recipe, cli_destination to,
                             cli_inputs *inputs)
{
    enum { MAX_BENCH_RUNS = 1000000 };
    const cli_arg *common = command->common;
    int bench_runs = (int)cli_whole(&common[CLI_BENCH], 1, MAX_BENCH_RUNS, 0);
    if (bench_runs && to.kind == CLI_TO_STREAM && strcmp(to.path, "/dev/null") != 0)
        cli_usage_error("--bench prints its figures on standard output; give -o a file, or none");
    if (to.kind == CLI_TO_NOWHERE && bench_runs)
        cli_reject(&common[CLI_FORCE], "without -o");
    cli_check_device(&common[CLI_DEVICE]);
    cli_batch_check_options(command, &to);
    recipe->format = to.format;
    recipe->digest = common[CLI_MANIFEST].text || common[CLI_CHECK].text;
    recipe->squeeze &= !common[CLI_STACK].text; /* it is then for the stack, not its items */
    return (cli_batch){.common = common,
                       .recipe = recipe,
                       .destination = to,
                       .bench_runs = bench_runs,
                       .inputs = inputs,
                       .shard = cli_shard_of(&common[CLI_SHARD])};
}

int cli_run_fill(const cli_command *command, hp_recipe *recipe)
{
    cli_inputs inputs = CLI_NO_INPUTS;
    cli_batch batch = start_batch(command, recipe, cli_destination_of(command), &inputs);
    if (batch.destination.kind == CLI_TO_DIRECTORY)
        cli_usage_error("%s: fill has no input to name its output after; give -o a file",
                        batch.destination.path);
    cli_reject(&command->common[CLI_FORCE], "on fill, which has no input to replace");
    cli_reject(&command->common[CLI_KEEP_TYPE], "on fill, which has no input");
    cli_reject(&command->common[CLI_KEEP_METADATA], "on fill, which has no input");
    if (!recipe->depth && !hp_format_is_image(recipe->format))
        cli_reject(&command->common[CLI_UNSCALED], "on fill, unless it writes integers");
    if (!cli_open_device(&command->common[CLI_DEVICE], &recipe->engine))
        return CLI_FAILED;
    cli_inputs_add(&inputs, NULL, NULL);
    int status = cli_batch_run(&batch);
    cli_inputs_free(&inputs);
    return status;
}

static const cli_step *build_steps(const cli_command *command, hp_recipe *recipe)
{
    cli_step *built = cli_alloc(command->clause_count, sizeof *built);
    hp_step *steps = cli_alloc(command->clause_count, sizeof *steps);
    bool blends = false;
    for (int i = 0; i < command->clause_count; i++) {
        if (command->clauses[i].verb->makes_tensor)
            cli_check_keeps_type(recipe, command->clauses[i].verb->name);
        built[i] = command->clauses[i].verb->build(command->clauses[i].args, recipe);
        steps[i] = built[i].step;
        blends |= built[i].blends;
    }
    if (!blends)
        cli_reject(&command->common[CLI_STRAIGHT_ALPHA],
                   "unless a resize or warp-grid blends pixels");
    if (!hp_resize_takes_reduced(steps))
        cli_reject(&command->common[CLI_FAST_DECODE],
                   "unless the first step is a resize that antialiases, without --linear");
    recipe->steps = steps;
    recipe->step_count = command->clause_count;
    return built;
}

static void check_arguments(const cli_command *command, const cli_step *steps)
{
    if (command->input_count == 0 && !command->common[CLI_FILES_FROM].text)
        cli_usage_error("no input; name a file or a directory, or - for standard input");
    int piped = 0;
    for (int i = 0; i < command->clause_count; i++)
        piped += steps[i].side_input && strcmp(steps[i].side_input->file, "-") == 0;
    cli_check_piped_once(command, piped);
}

static bool load_side_inputs(const cli_batch *batch, hp_arena *arena)
{
    for (const cli_step *step = batch->steps; step < batch->steps + batch->recipe->step_count;
         step++) {
        hp_array *array = step->side_input;
        hp_warnings warnings;
        hp_error error;
        if (!array)
            continue;
        if (!hp_side_input_load(array, step->takes_flow, batch->recipe, arena, &warnings, &error) ||
            !hp_engine_keep(&batch->recipe->engine, array, &error)) {
            cli_say_error(array->file, &error);
            return false;
        }
        if (!batch->common[CLI_QUIET].text)
            cli_say_warnings(array->file, &warnings);
    }
    return true;
}

int cli_run_steps(cli_command *command)
{
    cli_command typed = *command;
    if (!cli_expand_presets(command))
        return CLI_OK;
    hp_recipe recipe = cli_common_recipe(command->common);
    const cli_step *steps = build_steps(command, &recipe);
    cli_inputs inputs = CLI_NO_INPUTS;
    cli_batch batch = start_batch(command, &recipe, cli_destination_of(&typed), &inputs);
    batch.steps = steps;
    check_arguments(command, steps);

    hp_arena arena = {0};
    bool ready = cli_inputs_gather(&inputs, command);
    if (ready)
        cli_batch_check_inputs(&batch);
    /* A dry run may be on a machine that only submits the work. */
    if (ready && !command->common[CLI_DRY_RUN].text)
        ready = cli_open_device(&command->common[CLI_DEVICE], &recipe.engine) &&
                load_side_inputs(&batch, &arena);
    int status = ready ? cli_batch_run(&batch) : CLI_FAILED;
    hp_arena_free(&arena);
    cli_inputs_free(&inputs);
    return status;
}
