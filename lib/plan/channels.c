#include "plan/channels.h"

#include <math.h>

#include "plan/opaque.h"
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

/* The channel that is alpha, or HP_OUTSIDE. An array's second or fourth is taken for that. */
static int32_t find_alpha(const hp_description *description, int64_t channels)
{
    if (description->alpha || (!description->bands && channels % 2 == 0))
        return (int32_t)channels - 1;
    return description->inner_alpha ? description->inner_alpha : HP_OUTSIDE;
}

bool hp_channels_plan(hp_chain *chain, hp_channels channels, hp_error *error)
{
    if (channels == HP_CHANNELS_KEEP)
        return true;
    hp_description *description = &chain->description;
    hp_shape shape = hp_chain_shape(chain);
    int64_t have = shape.c, parts = chain->tensor.shape.c / have;
    if (have > 4 && !description->bands)
        return hp_fail(error, "--channels takes 1 to 4 channels, not an input of shape %s",
                       hp_chain_shape_text(chain).text);
    int32_t alpha = find_alpha(description, have);
    if (chain->keeps_type && hp_type_is_opaque(chain->kept) && channels == HP_CHANNELS_RGBA &&
        alpha == HP_OUTSIDE)
        return hp_fail(
            error,
            "--channels rgba cannot add alpha to the %s that --keep-type keeps; leave one out",
            hp_type_name(chain->kept));
    bool colour = have - description->alpha >= 3 && !description->gray_bands;
    bool to_gray = channels == HP_CHANNELS_GRAY;
    shape.c = to_gray ? 1 : channels == HP_CHANNELS_RGBA ? 4 : 3;
    hp_chain_forget_channels(chain, channels == HP_CHANNELS_RGBA);
    if (colour == to_gray || channels == HP_CHANNELS_BGR)
        hp_chain_forget_colour(chain);
    if (shape.c > 1 && chain->rank == 2)
        chain->rank = 3;
    if (colour && to_gray) {
        /* The weights add up to exactly 1 only for bytes. */
        hp_hole *hole = &description->hole;
        if (hole->kind && chain->tensor.type != HP_U8 && hole->value != 0 && !isnan(hole->value))
            hole->kind = HP_HOLE_LOST;
        return plan_gray(chain, error);
    }
    if (shape.c == have && channels != HP_CHANNELS_BGR && colour != to_gray &&
        (have != 4 || alpha == 3))
        return true;

    hp_type type = chain->tensor.type;
    float opaque[4] = {[3] = !chain->unscaled ? 1 : hp_type_max(type == HP_U16 ? HP_U16 : HP_U8)};
    shape.c *= parts;
    hp_remap_plan *remap = hp_remap_append(chain, shape, parts == 1 ? opaque : NULL, error);
    if (!remap)
        return false;
    for (int32_t i = 0; i < shape.c; i++) {
        int32_t c = (int32_t)(i / parts);
        int32_t source = c == 3 ? alpha : !colour ? 0 : channels == HP_CHANNELS_BGR ? 2 - c : c;
        remap->index[HP_AXIS_C][i] =
            source == HP_OUTSIDE ? source : (int32_t)(source * parts + i % parts);
    }
    return true;
}
