/* halfpix fill */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "cmd/args/common.h"
#include "cmd/commands/run.h"
#include "cmd/term/messages.h"
#include "cmd/values.h"
#include "steps/fill.h"

enum { SHAPE, VALUE, UNIFORM, SEED };
static const cli_option options[] = {
    [SHAPE] = {"shape", "N[,N...]", "as NumPy states it, such as 3,224,224"},
    [VALUE] = {"value", "V", "every sample is V"},
    [UNIFORM] = {"uniform", "MIN,MAX", "random samples, from MIN up to but not MAX"},
    [SEED] = {"seed", "S", "for --uniform (default 0)"},
    {0},
};

static uint64_t read_seed(const cli_arg *arg)
{
    if (!arg->text)
        return 0;
    char *end;
    errno = 0;
    uint64_t seed = strtoull(arg->text, &end, 10);
    if (!isdigit((unsigned char)arg->text[0]) || *end || errno)
        cli_bad_value(arg, "expected a whole number from 0 to 2^64 - 1");
    return seed;
}

static hp_fill_plan read_samples(const cli_arg *args, hp_type dtype)
{
    double numbers[2];
    if (VALUE + cli_one_of(&args[VALUE], 2, "fill") == VALUE) {
        cli_reject(&args[SEED], "without --uniform");
        cli_exact_reals(&args[VALUE], CLI_ANY_REAL, numbers, 1);
        return (hp_fill_plan){.start = (float)numbers[0], .constant = true};
    }
    cli_exact_reals(&args[UNIFORM], CLI_FINITE, numbers, 2);
    if (numbers[0] >= numbers[1])
        cli_bad_value(&args[UNIFORM], "MIN must be under MAX");
    hp_fill_plan fill;
    hp_error error;
    if (!hp_fill_uniform(&fill, numbers[0], numbers[1], read_seed(&args[SEED]), dtype, &error))
        cli_bad_value(&args[UNIFORM], "%s", error.text);
    return fill;
}

static int run(cli_command *command)
{
    const cli_arg *args = command->clauses[0].args;
    if (command->input_count)
        cli_usage_error("fill takes no input, but '%s' is given", command->inputs[0]);
    hp_recipe recipe = cli_common_recipe(command->common);
    hp_dims dims;
    cli_one_of(&args[SHAPE], 1, "fill");
    dims.rank = cli_wholes(&args[SHAPE], 0, CLI_MAX_WHOLE, dims.size, HP_MAX_RANK);
    hp_fill_plan fill = read_samples(args, recipe.dtype);
    hp_step step = {hp_fill_plan_step, &fill, .any_shape = true};
    recipe.steps = &step;
    recipe.step_count = 1;
    recipe.fill_dims = &dims;
    return cli_run_fill(command, &recipe);
}

const cli_verb cli_fill = {
    .name = "fill",
    .summary = "make a constant or random tensor",
    .usage = "--shape N[,N...] (--value V|--uniform MIN,MAX) -o OUTPUT",
    .example = "halfpix fill --shape 3,224,224 --uniform 0,1 --dtype fp16 -o noise.npy",
    .options = options,
    .groups = CLI_OUTPUT | CLI_RUNNING,
    .makes_tensor = true,
    .run = run,
};
