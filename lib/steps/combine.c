#include "steps/combine.h"

#include <math.h>

/* NumPy's rules, lining dimensions up from the last. An image is C, H, W in any layout. */
static bool broadcast(const hp_chain *chain, const hp_array *with, hp_operand *operand)
{
    static const hp_axis image_axes[HP_AXES] = {HP_AXIS_C, HP_AXIS_H, HP_AXIS_W};
    hp_axis input_axes[HP_AXES];
    hp_dims_axes(chain->rank, chain->channels_last, input_axes);
    const hp_axis *axes = with->is_image ? image_axes : input_axes;
    int at = with->is_image ? 3 : chain->rank;

    hp_shape shape = chain->tensor.shape;
    *operand = (hp_operand){.data = with->data, .count = 1};
    for (int i = with->dims.rank - 1; i >= 0; i--) {
        int64_t size = with->dims.size[i];
        at--;
        if (size == 1)
            continue;
        if (at < 0 || size != *hp_shape_axis(&shape, axes[at]))
            return false;
        operand->stride[axes[at]] = operand->count;
        operand->count *= size;
    }
    return true;
}

bool hp_combine_plan_step(hp_chain *chain, const void *options, hp_error *error)
{
    const hp_combine_options *combine = options;
    hp_operand operand;
    if (!broadcast(chain, &combine->with, &operand))
        return hp_fail(error,
                       "the operand %s of shape %s does not broadcast to the input's shape %s; "
                       "counted from the last, each axis must match or be 1",
                       combine->with.file, hp_dims_text(&combine->with.dims).text,
                       hp_chain_shape_text(chain).text);
    if (!hp_chain_make_readable(chain, error))
        return false;
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_POINT, chain->tensor.shape, chain->dtype, error);
    if (!plan)
        return false;
    plan->point = (hp_point_plan){.op = combine->op, .operand = operand};
    /* Arithmetic, such as masking or averaging, leaves colours in their space. Truths are none. */
    chain->recoloured |= combine->op >= HP_POINT_LESS;
    hp_chain_note_arithmetic(chain);
    return true;
}
