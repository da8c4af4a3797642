#include "steps/normalize.h"

#include <inttypes.h>
#include <math.h>

#include "options/values.h"
#include "plan/fields.h"
#include "plan/taps.h"

static bool plan_matrix(hp_chain *chain, const hp_normalize_options *normalize, hp_error *error)
{
    hp_shape shape = chain->tensor.shape;
    int rows = normalize->matrix_rows, columns = normalize->matrix.count / rows;
    if (columns != shape.c)
        return hp_fail(
            error,
            "--matrix has shape (%d, %d), but the input of shape %s needs rows of %" PRId64
            ", a number per channel",
            rows, columns, hp_chain_shape_text(chain).text, shape.c);
    shape.c = rows;
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_MIX, shape, HP_F32, error);
    if (!plan || !hp_taps_alloc(&plan->mix.taps, rows, columns, false, chain->arena, error))
        return false;
    plan->mix.axis = HP_AXIS_C;
    for (int row = 0; row < rows; row++)
        plan->mix.taps.count[row] = columns;
    for (int i = 0; i < rows * columns; i++)
        plan->mix.taps.weight[i] = (float)normalize->matrix.at[i];
    if (rows != columns)
        hp_chain_forget_channels(chain, false);
    hp_field_follow_holes(chain);
    if (rows > 1 && chain->rank == 2)
        chain->rank = 3;
    return true;
}

static bool plan_scaling(hp_chain *chain, const hp_normalize_options *normalize, hp_error *error)
{
    static const double one = 1;
    hp_values std = normalize->std.count ? normalize->std : (hp_values){&one, 1};
    hp_shape shape = chain->tensor.shape;
    float *mean = hp_chain_per_channel(chain, normalize->mean, "--mean", error);
    float *divisor = mean ? hp_chain_per_channel(chain, std, "--std", error) : NULL;
    hp_plan *plan =
        divisor ? hp_chain_append(chain, HP_PLAN_POINT, shape, chain->dtype, error) : NULL;
    if (!plan)
        return false;
    plan->point = (hp_point_plan){
        .op = HP_POINT_NORMALIZE,
        .operand = {.data = mean, .count = shape.c, .stride[HP_AXIS_C] = 1},
        .per_channel = divisor,
        .low = normalize->clamp ? (float)normalize->low : -INFINITY,
        .high = normalize->clamp ? (float)normalize->high : INFINITY,
    };
    hp_field_follow_holes(chain);
    return true;
}

/* Whether the plan takes `sample` out of the range from 0 to 1. */
static bool leaves_unit_range(const hp_point_plan *plan, float sample)
{
    for (int64_t c = 0; c < plan->operand.count; c++) {
        float result = (sample - plan->operand.data[c]) / plan->per_channel[c];
        if ((result < 0 && plan->low < 0) || (result > 1 && plan->high > 1))
            return true;
    }
    return false;
}

bool hp_normalize_plan_step(hp_chain *chain, const void *options, hp_error *error)
{
    const hp_normalize_options *normalize = options;
    bool shifts = normalize->mean.count || normalize->std.count;
    bool scales = shifts || normalize->clamp, mixes = normalize->matrix.count > 0;
    if (shifts || mixes) {
        hp_chain_forget_colour(chain);
        chain->shows_colours = false;
    }
    for (int i = 0; i < normalize->mean.count && !mixes; i++)
        chain->warnings->hinted[HP_HINT_MEAN_IN_LEVELS] |=
            hp_chain_looks_like_level(chain, (float)normalize->mean.at[i]);
    bool was_unit_range = chain->unit_range && !mixes;
    bool from_levels =
        hp_type_is_levels(chain->kept) && !mixes && !chain->normalized && !chain->unscaled;
    hp_chain_note_arithmetic(chain);
    if (!hp_chain_make_readable(chain, error) || (mixes && !plan_matrix(chain, normalize, error)))
        return false;
    /* A mix does not count what overflows fp16, so a conversion rounds for it. */
    if (!scales)
        return hp_chain_convert(chain, chain->dtype, false, error);
    if (!plan_scaling(chain, normalize, error))
        return false;
    /* An image that has been rescaled still has its black at 0, but its white may be anywhere. */
    const hp_point_plan *plan = &chain->plans[chain->count - 1].point;
    chain->normalized = (from_levels && leaves_unit_range(plan, 0)) ||
                        (was_unit_range && leaves_unit_range(plan, 1));
    return true;
}

enum { MATRIX, MEAN, STD, CLAMP };
static const hp_option option_table[] = {
    [MATRIX] = {"matrix", "'A,B;C,D'", "first mix the channels, a row for each new one"},
    [MEAN] = {"mean", "M[,M...]", "then subtract this, or one value per channel"},
    [STD] = {"std", "S[,S...]", "then divide by this, or one value per channel"},
    [CLAMP] = {"clamp", "LOW,HIGH", "then limit to this range"},
    {0},
};

static hp_step build(const hp_step_request *request)
{
    const hp_arg *args = request->args;
    if (!args[MATRIX].text && !args[MEAN].text && !args[STD].text && !args[CLAMP].text)
        hp_refuse(args->parser, "normalize needs --matrix, --mean, --std or --clamp");
    hp_normalize_options *normalize = request->settings;
    normalize->matrix = hp_arg_matrix(&args[MATRIX], &normalize->matrix_rows);
    normalize->mean = hp_arg_reals(&args[MEAN], HP_FINITE);
    normalize->std = hp_arg_reals(&args[STD], HP_FINITE);
    for (int i = 0; i < normalize->std.count; i++)
        if ((float)normalize->std.at[i] == 0)
            hp_arg_refuse(&args[STD], "it would divide by 0");
    if (args[CLAMP].text) {
        double range[2];
        hp_arg_exact_reals(&args[CLAMP], HP_ANY_REAL, range, 2);
        if (!(range[0] <= range[1]))
            hp_arg_refuse(&args[CLAMP], "expected LOW,HIGH, the lower first");
        normalize->clamp = true;
        normalize->low = range[0];
        normalize->high = range[1];
    }
    return (hp_step){hp_normalize_plan_step, normalize};
}

const hp_verb hp_normalize_step = {
    .name = "normalize",
    .summary = "mix, shift, scale and clamp the channels",
    .usage = "OPTION... INPUT... -o OUTPUT",
    .example = "halfpix normalize --mean 0.5 --std 0.5 photo.jpg -o photo.npy",
    .options = option_table,
    .makes_tensor = true,
    .build = build,
    .settings_bytes = sizeof(hp_normalize_options),
};
