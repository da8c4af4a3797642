/* halfpix normalize */
#include "steps/normalize.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "cmd/values.h"

enum { MATRIX, MEAN, STD, CLAMP };
static const cli_option options[] = {
    [MATRIX] = {"matrix", "'A,B;C,D'", "first mix the channels, a row for each new one"},
    [MEAN] = {"mean", "M[,M...]", "then subtract this, or one value per channel"},
    [STD] = {"std", "S[,S...]", "then divide by this, or one value per channel"},
    [CLAMP] = {"clamp", "LOW,HIGH", "then limit to this range"},
    {0},
};

static cli_step build(const cli_arg *args, const hp_recipe *recipe)
{
    (void)recipe;
    if (!args[MATRIX].text && !args[MEAN].text && !args[STD].text && !args[CLAMP].text)
        cli_usage_error("normalize needs --matrix, --mean, --std or --clamp");
    hp_normalize_options *normalize = cli_alloc(1, sizeof *normalize);
    normalize->matrix = cli_matrix(&args[MATRIX], &normalize->matrix_rows);
    normalize->mean = cli_reals(&args[MEAN], CLI_FINITE);
    normalize->std = cli_reals(&args[STD], CLI_FINITE);
    for (int i = 0; i < normalize->std.count; i++)
        if ((float)normalize->std.at[i] == 0)
            cli_bad_value(&args[STD], "it would divide by 0");
    if (args[CLAMP].text) {
        double range[2];
        cli_exact_reals(&args[CLAMP], CLI_ANY_REAL, range, 2);
        if (!(range[0] <= range[1]))
            cli_bad_value(&args[CLAMP], "expected LOW,HIGH, the lower first");
        normalize->clamp = true;
        normalize->low = range[0];
        normalize->high = range[1];
    }
    return (cli_step){.step = {hp_normalize_plan_step, normalize}};
}

const cli_verb cli_normalize = {
    .name = "normalize",
    .summary = "mix, shift, scale and clamp the channels",
    .usage = "OPTION... INPUT... -o OUTPUT",
    .example = "halfpix normalize --mean 0.5 --std 0.5 photo.jpg -o photo.npy",
    .options = options,
    .groups = CLI_ALL_GROUPS,
    .makes_tensor = true,
    .build = build,
};
