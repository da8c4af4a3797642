#include "cmd/run.h"

#include <string.h>

#include "cmd/bench.h"
#include "cmd/common.h"
#include "cmd/destination.h"
#include "cmd/devices.h"
#include "cmd/messages.h"
#include "cmd/preset.h"
#include "cmd/values.h"
#include "ops/resize.h"
#include "pipeline/side_input.h"

typedef struct {
    const cli_arg *common;
    const hp_recipe *recipe;
    cli_destination destination;
    const cli_step *steps;
    int step_count, bench_runs;
} run_context;

static bool check_not_an_input(const run_context *run, const char *input, const char *output,
                               hp_error *error)
{
    bool replaces = input && hp_output_replaces(output, input);
    for (int i = 0; i < run->step_count; i++)
        replaces |=
            run->steps[i].side_input && hp_output_replaces(output, run->steps[i].side_input->file);
    return !replaces || run->common[CLI_FORCE].text ||
           hp_fail_at(error, output,
                      "the output would replace its own input; name another, or add --force");
}

static bool produce(const run_context *run, hp_job *job, const char *input)
{
    const cli_destination *destination = &run->destination;
    hp_format format = cli_output_format(destination, job->reader.format);
    if (destination->kind == CLI_TO_NOWHERE)
        return cli_bench(job, run->bench_runs, format, NULL);

    const char *slash = input ? strrchr(input, '/') : NULL;
    const char *output = cli_output_path(destination, slash ? slash + 1 : input, job->reader.format,
                                         &job->arena, &job->error);
    if (!output || !check_not_an_input(run, input, output, &job->error) ||
        (!run->bench_runs && !hp_job_plan(job, format)))
        return false;
    if (destination->kind == CLI_TO_DIRECTORY && !hp_output_make_directories(output, &job->error))
        return false;
    if (!(run->bench_runs ? cli_bench(job, run->bench_runs, format, output)
                          : hp_job_write(job, NULL, output)))
        return false;
    if (run->common[CLI_VERBOSE].text)
        cli_say("%s -> %s: %s %s %s", input ? cli_input_name(input) : "fill", output,
                hp_format_name(format), hp_type_name(job->chain.tensor.type),
                hp_dims_text(&job->dims).text);
    return true;
}

static int run_one(const run_context *run, const char *input)
{
    hp_job job;
    bool ok = hp_job_open(&job, run->recipe, input) && produce(run, &job, input);
    if (!ok)
        cli_say_error(input, &job.error);
    else if (!run->common[CLI_QUIET].text)
        cli_say_warnings(input, &job.warnings);
    hp_job_close(&job);
    return ok ? CLI_OK : CLI_FAILED;
}

static run_context start_run(const cli_command *command, hp_recipe *recipe, cli_destination to)
{
    enum { MAX_BENCH_RUNS = 1000000 };
    run_context run = {.common = command->common, .recipe = recipe, .destination = to};
    run.bench_runs = (int)cli_whole(&command->common[CLI_BENCH], 1, MAX_BENCH_RUNS, 0);
    if (run.bench_runs && to.kind == CLI_TO_STREAM && strcmp(to.path, "/dev/null") != 0)
        cli_usage_error("--bench prints its figures on standard output; give -o a file, or none");
    recipe->format = to.format;
    return run;
}

int cli_run_fill(const cli_command *command, hp_recipe *recipe)
{
    run_context run = start_run(command, recipe, cli_destination_of(command));
    if (run.destination.kind == CLI_TO_DIRECTORY)
        cli_usage_error("%s: fill has no input to name its output after; give -o a file",
                        run.destination.path);
    if (!cli_open_device(&command->common[CLI_DEVICE], &recipe->engine))
        return CLI_FAILED;
    return run_one(&run, NULL);
}

static void build_steps(const cli_command *command, hp_recipe *recipe, run_context *run)
{
    cli_step *built = cli_alloc(command->clause_count, sizeof *built);
    hp_step *steps = cli_alloc(command->clause_count, sizeof *steps);
    bool blends = false;
    for (int i = 0; i < command->clause_count; i++) {
        built[i] = command->clauses[i].verb->build(command->clauses[i].args, recipe);
        steps[i] = built[i].step;
        blends |= built[i].blends;
    }
    if (!blends)
        cli_reject(&command->common[CLI_STRAIGHT_ALPHA], "without resize or warp-grid");
    if (!hp_resize_takes_reduced(steps))
        cli_reject(&command->common[CLI_FAST_DECODE],
                   "unless the first step is a resize that antialiases, without --linear");
    recipe->steps = steps;
    run->steps = built;
    recipe->step_count = run->step_count = command->clause_count;
}

static void check_inputs(const cli_command *command, const run_context *run)
{
    if (command->input_count == 0)
        cli_usage_error("no input; name a file, or - for standard input");
    if (command->input_count > 1)
        cli_usage_error("there are %d inputs ('%s', '%s'), but a command takes one",
                        command->input_count, command->inputs[0], command->inputs[1]);
    int piped = strcmp(command->inputs[0], "-") == 0;
    if (piped && run->destination.kind == CLI_TO_DIRECTORY)
        cli_usage_error("standard input has no name to give its output; give -o a file");
    for (int i = 0; i < run->step_count; i++)
        piped += run->steps[i].side_input && strcmp(run->steps[i].side_input->file, "-") == 0;
    if (piped > 1)
        cli_usage_error("standard input (-) is named twice, but can be read only once");
}

static bool load_side_inputs(const run_context *run, hp_arena *arena)
{
    for (const cli_step *step = run->steps; step < run->steps + run->step_count; step++) {
        hp_array *array = step->side_input;
        hp_warnings warnings;
        hp_error error;
        if (!array)
            continue;
        if (!hp_side_input_load(array, step->takes_flow, run->recipe, arena, &warnings, &error) ||
            !hp_engine_keep(&run->recipe->engine, array, &error)) {
            cli_say_error(array->file, &error);
            return false;
        }
        if (!run->common[CLI_QUIET].text)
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
    run_context steps = {0};
    build_steps(command, &recipe, &steps);
    run_context run = start_run(command, &recipe, cli_destination_of(&typed));
    run.steps = steps.steps;
    run.step_count = steps.step_count;
    check_inputs(command, &run);
    if (!cli_open_device(&command->common[CLI_DEVICE], &recipe.engine))
        return CLI_FAILED;

    hp_arena arena = {0};
    int status = load_side_inputs(&run, &arena) ? run_one(&run, command->inputs[0]) : CLI_FAILED;
    hp_arena_free(&arena);
    return status;
}
