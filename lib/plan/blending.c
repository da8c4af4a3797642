#include "plan/blending.h"

static bool append_point(hp_chain *chain, hp_point_op op, hp_type type, hp_error *error)
{
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_POINT, chain->tensor.shape, type, error);
    if (plan)
        plan->point = (hp_point_plan){.op = op, .alpha = chain->description.alpha};
    return plan != NULL;
}

bool hp_blending_begin(hp_chain *chain, bool linear, bool overshoots, hp_blending *blending,
                       hp_error *error)
{
    chain->blended = true;
    bool weighted = chain->description.alpha && !chain->straight_alpha;
    *blending = (hp_blending){
        linear, weighted,
        linear || weighted || (overshoots && !chain->unit_range) ? HP_F32 : chain->dtype};
    return hp_chain_make_readable(chain, error) &&
           (!linear || append_point(chain, HP_POINT_TO_LINEAR, HP_F32, error)) &&
           (!weighted || append_point(chain, HP_POINT_PREMULTIPLY, HP_F32, error));
}

bool hp_blending_end(hp_chain *chain, const hp_blending *blending, hp_error *error)
{
    hp_type between = blending->linear ? HP_F32 : chain->dtype;
    return (!blending->weighted || append_point(chain, HP_POINT_UNPREMULTIPLY, between, error)) &&
           (!blending->linear || append_point(chain, HP_POINT_TO_SRGB, chain->dtype, error)) &&
           hp_chain_convert(chain, chain->dtype, false, error);
}

bool hp_blending_weight(hp_chain *chain, bool weighted, hp_error *error)
{
    hp_description *description = &chain->description;
    if (!description->alpha || description->premultiplied == weighted)
        return true;
    description->premultiplied = weighted;
    hp_point_op op = weighted ? HP_POINT_PREMULTIPLY : HP_POINT_UNPREMULTIPLY;
    return hp_chain_make_readable(chain, error) && append_point(chain, op, HP_F32, error);
}

bool hp_blending_curve(hp_chain *chain, bool to_linear, hp_error *error)
{
    int64_t channels = chain->tensor.shape.c;
    float *is_colour = hp_arena_zeroed(chain->arena, channels, sizeof *is_colour, error);
    if (!is_colour || !hp_chain_make_readable(chain, error) ||
        !append_point(chain, to_linear ? HP_POINT_TO_LINEAR : HP_POINT_TO_SRGB, HP_F32, error))
        return false;
    for (int64_t c = 0; c < (channels < 3 || chain->description.gray_bands ? 1 : 3); c++)
        is_colour[c] = 1;
    chain->plans[chain->count - 1].point.per_channel = is_colour;
    chain->description.rescaled = true;
    chain->description.colour = (hp_colour){.linear = to_linear};
    return true;
}

bool hp_blending_flatten(hp_chain *chain, hp_values colour, float opaque, hp_error *error)
{
    hp_shape shape = chain->tensor.shape;
    shape.c--;
    hp_plan *plan = hp_blending_weight(chain, false, error) && hp_chain_make_readable(chain, error)
                        ? hp_chain_append(chain, HP_PLAN_POINT, shape, HP_F32, error)
                        : NULL;
    if (!plan)
        return false;
    plan->point = (hp_point_plan){.op = HP_POINT_FLATTEN, .high = opaque};
    plan->point.per_channel = hp_chain_per_channel(chain, colour, "--background", error);
    hp_chain_forget_channels(chain, false);
    return plan->point.per_channel != NULL;
}
