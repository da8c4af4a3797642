/* halfpix fill */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "cmd/commands/run.h"
#include "cmd/term/messages.h"
#include "options/values.h"
#include "steps/fill.h"

enum { SHAPE, VALUE, UNIFORM, SEED };
static const hp_option options[] = {
    [SHAPE] = {"shape", "N[,N...]", "as NumPy states it, such as 3,224,224"},
    [VALUE] = {"value", "V", "every sample is V"},
    [UNIFORM] = {"uniform", "MIN,MAX", "random samples, from MIN up to but not MAX"},
    [SEED] = {"seed", "S", "for --uniform (default 0)"},
    {0},
};

static uint64_t read_seed(const hp_arg *arg)
{
    if (!arg->text)
        return 0;
    char *end;
    errno = 0;
    uint64_t seed = strtoull(arg->text, &end, 10);
    if (!isdigit((unsigned char)arg->text[0]) || *end || errno)
        hp_arg_refuse(arg, "expected a whole number from 0 to 2^64 - 1");
    return seed;
}

static hp_fill_plan read_samples(const hp_arg *args, hp_type dtype)
{
    double numbers[2];
    if (VALUE + hp_arg_one_of(&args[VALUE], 2, "fill") == VALUE) {
        hp_arg_unused(&args[SEED], "without --uniform");
        hp_arg_exact_reals(&args[VALUE], HP_ANY_REAL, numbers, 1);
        return (hp_fill_plan){.start = (float)numbers[0], .constant = true};
    }
    hp_arg_exact_reals(&args[UNIFORM], HP_FINITE, numbers, 2);
    if (numbers[0] >= numbers[1])
        hp_arg_refuse(&args[UNIFORM], "MIN must be under MAX");
    hp_fill_plan fill;
    hp_error error;
    if (!hp_fill_uniform(&fill, numbers[0], numbers[1], read_seed(&args[SEED]), dtype, &error))
        hp_arg_refuse(&args[UNIFORM], "%s", error.text);
    return fill;
}

static int run(hp_command *command)
{
    const hp_arg *args = command->clauses[0].args;
    if (command->input_count)
        cli_usage_error("fill takes no input, but '%s' is given", command->inputs[0]);
    hp_recipe recipe = cli_recipe_of(command);
    hp_dims dims;
    hp_arg_one_of(&args[SHAPE], 1, "fill");
    dims.rank = hp_arg_wholes(&args[SHAPE], 0, HP_MAX_WHOLE, dims.size, HP_MAX_RANK);
    hp_fill_plan fill = read_samples(args, recipe.dtype);
    hp_step step = {hp_fill_plan_step, &fill, .any_shape = true};
    recipe.steps = &step;
    recipe.step_count = 1;
    recipe.fill_dims = &dims;
    return cli_run_fill(command, &recipe);
}

const hp_verb cli_fill = {
    .name = "fill",
    .summary = "make a constant or random tensor",
    .usage = "--shape N[,N...] (--value V|--uniform MIN,MAX) -o OUTPUT",
    .example = "halfpix fill --shape 3,224,224 --uniform 0,1 --dtype fp16 -o noise.npy",
    .options = options,
    .groups = HP_FOR_OUTPUT | HP_FOR_RUNNING,
    .makes_tensor = true,
    .run = run,
};
