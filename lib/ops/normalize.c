#include "ops/normalize.h"

#include <inttypes.h>
#include <math.h>

#include "ops/taps.h"

static bool plan_matrix(hp_chain *chain, const hp_normalize_options *normalize, hp_type type,
                        hp_error *error)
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
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_MIX, shape, type, error);
    if (!plan || !hp_taps_alloc(&plan->mix.taps, rows, columns, false, chain->arena, error))
        return false;
    plan->mix.axis = HP_AXIS_C;
    for (int row = 0; row < rows; row++)
        plan->mix.taps.count[row] = columns;
    for (int i = 0; i < rows * columns; i++)
        plan->mix.taps.weight[i] = (float)normalize->matrix.at[i];
    chain->alpha &= rows == columns;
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
        .divisor = divisor,
        .low = normalize->clamp ? (float)normalize->low : -INFINITY,
        .high = normalize->clamp ? (float)normalize->high : INFINITY,
    };
    return true;
}

bool hp_normalize_plan_step(hp_chain *chain, const void *options, hp_error *error)
{
    const hp_normalize_options *normalize = options;
    bool shifts = normalize->mean.count || normalize->std.count;
    bool scales = shifts || normalize->clamp, mixes = normalize->matrix.count > 0;
    chain->recoloured |= shifts || mixes;
    chain->added_level = INFINITY;
    return hp_chain_make_readable(chain, error) &&
           (!mixes || plan_matrix(chain, normalize, scales ? HP_F32 : chain->dtype, error)) &&
           (!scales || plan_scaling(chain, normalize, error));
}
