#include "cmd/commands/run.h"

#include <string.h>

#include "cmd/batch/checks.h"
#include "cmd/batch/run.h"
#include "cmd/batch/sink.h"
#include "cmd/commands/presets.h"
#include "cmd/inputs/gather.h"
#include "cmd/inputs/kind.h"
#include "cmd/term/messages.h"
#include "options/values.h"
#include "pipeline/side_input.h"
#include "steps/preset.h"

static cli_batch start_batch(const hp_command *command, hp_recipe *recipe, cli_destination to,
                             cli_inputs *inputs)
{
    enum { MAX_BENCH_RUNS = 1000000 };
    const hp_arg *shared = command->shared;
    int bench_runs = (int)hp_arg_whole(&shared[CLI_BENCH], 1, MAX_BENCH_RUNS, 0);
    if (bench_runs && to.kind == CLI_TO_STREAM && strcmp(to.path, "/dev/null") != 0)
        cli_usage_error("--bench prints its figures on standard output; give -o a file, or none");
    if (to.kind == CLI_TO_NOWHERE && bench_runs)
        hp_arg_unused(&shared[CLI_FORCE], "without -o");
    cli_wanted_gpu(&shared[CLI_DEVICE]); /* refuses a wrong value, even in a dry run */
    cli_batch_check_options(command, &to);
    recipe->format = to.format;
    recipe->digest = shared[CLI_MANIFEST].text || shared[CLI_CHECK].text;
    recipe->squeeze &= !shared[CLI_STACK].text; /* it is then for the stack, not its items */
    cli_batch batch = {command, recipe, to, inputs, cli_shard_of(&shared[CLI_SHARD])};
    hp_arg_size(&shared[CLI_MIN_SIZE], HP_SIDES_BOTH, batch.min_size);
    return batch;
}

static const cli_sink *choose_sink(const cli_batch *batch)
{
    const cli_destination *to = &batch->destination;
    bool one_archive = !batch->inputs->several && batch->inputs->at->tar;
    bool in_a_row = cli_batch_has(batch, CLI_FRAMES) && to->kind != CLI_TO_DIRECTORY;
    const cli_sink *stack = batch->model ? &cli_tensors_sink : &cli_stack_sink;
    const cli_sink *sink = cli_batch_has(batch, CLI_CHECK)   ? &cli_check_sink
                           : cli_batch_has(batch, CLI_STATS) ? &cli_stats_sink
                           : cli_batch_has(batch, CLI_BENCH) ? &cli_bench_sink
                           : cli_batch_has(batch, CLI_STACK) ? stack
                           : in_a_row                        ? &cli_stream_sink
                           : to->tar && !one_archive         ? &cli_tar_sink
                                                             : &cli_files_sink;
    return cli_batch_has(batch, CLI_DRY_RUN) ? cli_dry_run_sink(sink) : sink;
}

int cli_run_fill(const hp_command *command, hp_recipe *recipe)
{
    cli_inputs inputs = CLI_NO_INPUTS;
    cli_batch batch = start_batch(command, recipe, cli_destination_of(command), &inputs);
    if (batch.destination.kind == CLI_TO_DIRECTORY || batch.destination.tar)
        cli_usage_error("%s: fill has no input to name its output after; give -o a file",
                        batch.destination.path);
    hp_arg_unused(&command->shared[CLI_FORCE], "on fill, which has no input to replace");
    hp_arg_unused(&command->shared[HP_OPTION_KEEP_TYPE], "on fill, which has no input");
    hp_arg_unused(&command->shared[HP_OPTION_KEEP_METADATA], "on fill, which has no input");
    if (!recipe->depth && !(recipe->format && recipe->format->image))
        hp_arg_unused(&command->shared[HP_OPTION_UNSCALED], "on fill, unless it writes integers");
    if (!cli_open_device(&command->shared[CLI_DEVICE], &recipe->engine))
        return CLI_FAILED;
    cli_inputs_add(&inputs, (cli_input){0});
    batch.sink = choose_sink(&batch);
    int status = cli_batch_run(&batch);
    cli_inputs_free(&inputs);
    return status;
}

static void check_arguments(const hp_command *command, const hp_step *steps)
{
    if (command->input_count == 0 && !command->shared[CLI_FILES_FROM].text)
        cli_usage_error("no input; name a file or a directory, or - for standard input");
    int piped = 0;
    for (int i = 0; i < command->clause_count; i++)
        piped += steps[i].side_input && cli_is_dash(steps[i].side_input->file);
    cli_check_piped_once(command, piped);
}

static bool load_side_inputs(const cli_batch *batch, hp_arena *arena)
{
    for (const hp_step *step = batch->recipe->steps;
         step < batch->recipe->steps + batch->recipe->step_count; step++) {
        hp_array *array = step->side_input;
        hp_warnings warnings;
        hp_error error;
        if (!array)
            continue;
        if (!hp_side_input_load(step, hp_source_named(array->file), batch->recipe, arena, &warnings,
                                &error)) {
            cli_say_error(array->file, &error);
            return false;
        }
        cli_say_warnings(array->file, &warnings);
    }
    return true;
}

int cli_run_steps(hp_command *command)
{
    if (hp_presets_given(command, HP_PRESET_LIST))
        return cli_list_presets(command);
    bool prints = hp_presets_given(command, HP_PRESET_PRINT);
    bool all_tensors = hp_presets_given(command, HP_PRESET_ALL_TENSORS);
    hp_presets_expand(command);
    if (prints)
        return cli_print_chain(command);
    hp_recipe recipe = cli_recipe_of(command);
    hp_recipe_add_steps(&recipe, command);
    const hp_model *model = all_tensors ? cli_model_of_all_tensors(command, &recipe) : NULL;
    cli_inputs inputs = CLI_NO_INPUTS;
    cli_batch batch = start_batch(command, &recipe, cli_destination_of(command), &inputs);
    batch.model = model;
    check_arguments(command, recipe.steps);

    hp_arena arena = {0};
    bool dry = cli_batch_has(&batch, CLI_DRY_RUN);
    bool ready = cli_inputs_gather(&inputs, command, batch.destination.tar);
    if (ready) {
        if (!dry && !cli_batch_has(&batch, CLI_FRAMES))
            cli_inputs_look_into_pipe(&inputs);
        cli_batch_check_inputs(&batch);
        batch.sink = choose_sink(&batch);
    }
    /* A dry run may be on a machine that only submits the work. It plans jobs only to count items,
     * and to judge the outputs that are there. */
    ready = ready && (dry || cli_open_device(&command->shared[CLI_DEVICE], &recipe.engine));
    if (!dry || cli_batch_has(&batch, CLI_SPLIT) || cli_batch_has(&batch, CLI_SKIP_EXISTING))
        ready = ready && load_side_inputs(&batch, &arena);
    int status = ready ? cli_batch_run(&batch) : CLI_FAILED;
    hp_arena_free(&arena);
    cli_inputs_free(&inputs);
    return status;
}
