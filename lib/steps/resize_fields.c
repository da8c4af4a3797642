#include "steps/resize_fields.h"

#include "core/fp16.h"

bool hp_field_check(const hp_chain *chain, const hp_field_options *field, hp_error *error)
{
    if (field->vectors && chain->tensor.shape.c - chain->alpha < 2)
        return hp_fail(error, "--vectors needs channels for x and y, but shape %s has only one%s",
                       hp_chain_shape_text(chain).text, chain->alpha ? " besides alpha" : "");
    if (field->ignores && chain->alpha && !chain->straight_alpha)
        return hp_fail(error, "--ignore does not weight colours by alpha; add --straight-alpha, or "
                              "drop the alpha with --channels rgb");
    chain->warnings->hinted[HP_HINT_IGNORE_IN_LEVELS] |=
        field->ignores && hp_chain_looks_like_level(chain, field->ignored);
    return true;
}

/* The number was rounded along with the samples, if they are halves. */
static float ignored_in(const hp_field_options *field, hp_type dtype)
{
    return dtype == HP_F16 ? hp_half_widen(hp_half_round(field->ignored)) : field->ignored;
}

bool hp_field_begin(hp_chain *chain, const hp_field_options *field, hp_field_start *start,
                    hp_error *error)
{
    *start = (hp_field_start){chain->tensor.shape, chain->dtype};
    if (!field->ignores && !field->vectors)
        return true;
    if (!hp_chain_make_readable(chain, error))
        return false;
    chain->dtype = HP_F32; /* so that the result is rounded once, at the end */
    if (!field->ignores)
        return true;
    hp_shape both = start->shape;
    both.c *= 2;
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_POINT, both, HP_F32, error);
    float *is_weight = plan ? hp_arena_zeroed(chain->arena, both.c, sizeof(float), error) : NULL;
    if (!is_weight)
        return false;
    for (int64_t c = start->shape.c; c < both.c; c++)
        is_weight[c] = 1;
    plan->point = (hp_point_plan){
        .op = HP_POINT_MASK, .per_channel = is_weight, .low = ignored_in(field, start->dtype)};
    return true;
}

bool hp_field_end(hp_chain *chain, const hp_field_options *field, const hp_field_start *start,
                  hp_error *error)
{
    if (!field->ignores && !field->vectors)
        return true;
    hp_shape in = start->shape, out = chain->tensor.shape;
    out.c = in.c;
    chain->dtype = start->dtype;
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_POINT, out, chain->dtype, error);
    float *factor = plan ? hp_arena_alloc(chain->arena, out.c, sizeof *factor, error) : NULL;
    if (!factor)
        return false;
    for (int64_t c = 0; c < out.c; c++)
        factor[c] = 1;
    if (field->vectors) {
        factor[0] = (float)((double)out.w / (double)in.w);
        factor[1] = (float)((double)out.h / (double)in.h);
        hp_chain_note_arithmetic(chain);
    }
    if (field->ignores)
        plan->point = (hp_point_plan){
            .op = HP_POINT_UNMASK, .per_channel = factor, .low = ignored_in(field, chain->dtype)};
    else
        plan->point = (hp_point_plan){.op = HP_POINT_MULTIPLY,
                                      .operand = {factor, out.c, .stride[HP_AXIS_C] = 1}};
    return true;
}
