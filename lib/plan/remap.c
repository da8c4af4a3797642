#include "plan/remap.h"

#include <math.h>

#include "core/fp16.h"

/* The bits that stand for `value` in `type`. False if an integer type has none. */
static bool stored_bits(const hp_chain *chain, hp_type type, float value, uint32_t *bits)
{
    if (!hp_type_is_levels(type)) {
        *bits = type == HP_F16 ? hp_half_round(value) : hp_float_bits(value);
        return true;
    }
    float range = hp_chain_range(chain, type);
    float level = rintf(value * range);
    if (signbit(value) || !(level <= hp_type_max(type)))
        return false;
    *bits = (uint32_t)level;
    return level / range == value;
}

hp_remap_plan *hp_remap_append(hp_chain *chain, hp_shape shape, const float *constant,
                               hp_error *error)
{
    uint32_t *bits = hp_arena_zeroed(chain->arena, shape.c, sizeof *bits, error);
    if (!bits)
        return NULL;
    for (int64_t c = 0; constant && c < shape.c; c++)
        if (!stored_bits(chain, chain->tensor.type, constant[c], &bits[c]) &&
            !hp_chain_store(chain, chain->dtype, false, error))
            return NULL;
    for (int64_t c = 0; constant && c < shape.c; c++)
        stored_bits(chain, chain->tensor.type, constant[c], &bits[c]);

    hp_plan *plan = hp_chain_append(chain, HP_PLAN_REMAP, shape, chain->tensor.type, error);
    if (!plan)
        return NULL;
    plan->remap.constant = bits;
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_C; axis++) {
        int64_t size = *hp_shape_axis(&shape, axis);
        int32_t *index = hp_arena_alloc(chain->arena, size, sizeof *index, error);
        if (!index)
            return NULL;
        for (int64_t i = 0; i < size; i++)
            index[i] = (int32_t)i;
        plan->remap.index[axis] = index;
    }
    return &plan->remap;
}
