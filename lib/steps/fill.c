#include "steps/fill.h"

#include <float.h>
#include <math.h>

#include "core/fp16.h"

static float rounded(double value, hp_type dtype)
{
    return dtype == HP_F16 ? hp_half_widen(hp_half_round((float)value)) : (float)value;
}

/* The next value of `dtype` above one that it holds. */
static float next_up(float value, hp_type dtype)
{
    if (dtype == HP_F32)
        return nextafterf(value, INFINITY);
    return hp_half_widen(value == 0 ? 1 : hp_half_round(value) + (value > 0 ? 1 : -1));
}

bool hp_fill_uniform(hp_fill_plan *fill, double low, double high, uint64_t seed, hp_type dtype,
                     hp_error *error)
{
    double largest = dtype == HP_F16 ? HP_HALF_MAX : FLT_MAX;
    if (low < -largest || high > largest)
        return hp_fail(error, "%s reaches only +-%g", hp_type_name(dtype), largest);
    float lowest = rounded(low, dtype);
    if (lowest < low)
        lowest = next_up(lowest, dtype);
    if (!(lowest < high))
        return hp_fail(error, "%s has no value in that range", hp_type_name(dtype));
    *fill = (hp_fill_plan){
        .seed = seed,
        .start = (float)low,
        .half_span = (float)((high - low) / 2),
        .lowest = lowest,
        /* Under the rounded bound too, which is what a comparison in `dtype` sees. */
        .highest = fmaxf(-next_up(-rounded(high, dtype), dtype), lowest),
    };
    return true;
}

bool hp_fill_plan_step(hp_chain *chain, const void *options, hp_error *error)
{
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_FILL, chain->tensor.shape, chain->dtype, error);
    if (!plan)
        return false;
    plan->fill = *(const hp_fill_plan *)options;
    hp_chain_check_value(chain, plan->fill.start);
    return true;
}
