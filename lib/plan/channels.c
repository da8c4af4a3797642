#include "plan/channels.h"

#include "plan/remap.h"
#include "plan/taps.h"

/* ITU-R 601 luma. Bytes take Pillow's 16-bit weights, and so its very levels. */
static bool plan_gray(hp_chain *chain, hp_error *error)
{
    static const float weights[] = {0.299f, 0.587f, 0.114f};
    static const int32_t pillow_weights[] = {19595, 38470, 7471};
    bool bytes = chain->tensor.type == HP_U8;
    hp_shape shape = chain->tensor.shape;
    shape.c = 1;
    if (!bytes && !hp_chain_make_readable(chain, error))
        return false;
    hp_plan *plan = hp_chain_append(chain, bytes ? HP_PLAN_EXACT : HP_PLAN_MIX, shape,
                                    bytes ? HP_U8 : chain->dtype, error);
    hp_taps taps;
    if (!plan || !hp_taps_alloc(&taps, 1, 3, bytes, chain->arena, error))
        return false;
    taps.count[0] = 3;
    for (int c = 0; c < 3; c++) {
        if (bytes)
            taps.fixed[c] = pillow_weights[c] << (HP_PILLOW_BITS - 16);
        else
            taps.weight[c] = weights[c];
    }
    if (bytes)
        plan->exact = (hp_exact_plan){HP_AXIS_C, HP_EXACT_PILLOW, taps};
    else
        plan->mix = (hp_mix_plan){HP_AXIS_C, taps};
    return true;
}

bool hp_channels_plan(hp_chain *chain, hp_channels channels, hp_error *error)
{
    if (channels == HP_CHANNELS_KEEP)
        return true;
    hp_shape shape = chain->tensor.shape;
    int64_t have = shape.c;
    if (chain->keeps_type && hp_type_is_opaque(chain->kept))
        return hp_fail(error,
                       "--channels does not take the %s that --keep-type keeps; leave one out",
                       hp_type_name(chain->kept));
    if (have > 4)
        return hp_fail(error, "--channels takes 1 to 4 channels, not an input of shape %s",
                       hp_chain_shape_text(chain).text);
    bool colour = have >= 3, to_gray = channels == HP_CHANNELS_GRAY;
    shape.c = to_gray ? 1 : channels == HP_CHANNELS_RGBA ? 4 : 3;
    chain->alpha = channels == HP_CHANNELS_RGBA;
    chain->recoloured |= colour == to_gray || channels == HP_CHANNELS_BGR;
    if (shape.c > 1 && chain->rank == 2)
        chain->rank = 3;
    if (colour && to_gray)
        return plan_gray(chain, error);
    if (shape.c == have && channels != HP_CHANNELS_BGR)
        return true;

    hp_type type = chain->tensor.type;
    float opaque[4] = {[3] = !chain->unscaled ? 1 : hp_type_max(type == HP_U16 ? HP_U16 : HP_U8)};
    hp_remap_plan *remap = hp_remap_append(chain, shape, opaque, error);
    if (!remap)
        return false;
    for (int32_t c = 0; c < shape.c; c++) {
        int32_t *source = &remap->index[HP_AXIS_C][c];
        if (c == 3)
            *source = have % 2 ? HP_OUTSIDE : (int32_t)have - 1;
        else
            *source = !colour ? 0 : channels == HP_CHANNELS_BGR ? 2 - c : c;
    }
    return true;
}
