/* halfpix combine */
#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "cmd/memory.h"
#include "cmd/values.h"
#include "codecs/format.h"
#include "steps/combine.h"

enum { OP, WITH };
/* In the order of hp_point_op. */
static const char *const operations[] = {"add",     "subtract", "multiply", "divide", "minimum",
                                         "maximum", "less",     "greater",  "equal",  NULL};
static const cli_option options[] = {
    [OP] = {"op", "OPERATION", "input on the left", operations},
    [WITH] = {"with", "FILE|NUMBER", "the operand, broadcast as in NumPy"},
    {0},
};

/* Such as 12abc or 1,2,3, but not 0001.png. */
static bool is_mistyped_number(const char *text)
{
    return isdigit((unsigned char)text[strspn(text, "+-.")]) &&
           hp_format_of_path(text) == HP_FORMAT_NONE && access(text, F_OK) != 0;
}

static cli_step build(const cli_arg *args, const hp_recipe *recipe)
{
    (void)recipe;
    hp_combine_options *combine = cli_alloc(1, sizeof *combine);
    cli_step step = {.step = {hp_combine_plan_step, combine}};
    cli_one_of(&args[OP], 1, "combine");
    cli_one_of(&args[WITH], 1, "combine");
    combine->op = cli_choice(&args[OP], 0);
    combine->with.file = cli_file(&args[WITH]);
    if (cli_looks_real(args[WITH].text)) {
        float *number = cli_alloc(1, sizeof *number);
        *number = (float)cli_reals(&args[WITH], CLI_ANY_REAL).at[0];
        combine->with.data = number;
    } else if (is_mistyped_number(args[WITH].text)) {
        cli_bad_value(&args[WITH], "neither a file nor one number such as 0.5 or 114/255");
    } else {
        step.side_input = &combine->with;
    }
    return step;
}

const cli_verb cli_combine = {
    .name = "combine",
    .summary = "add, multiply or compare with a number or another file",
    .usage = "--op OPERATION --with FILE|NUMBER INPUT... -o OUTPUT",
    .example = "halfpix combine --op greater --with 0.5 scan.png -o mask.png",
    .options = options,
    .groups = CLI_ALL_GROUPS,
    .makes_tensor = true,
    .build = build,
};
