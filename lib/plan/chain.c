#include "plan/chain.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/fp16.h"
#include "core/serial.h"
#include "plan/opaque.h"
#include "plan/palette.h"

hp_plan *hp_chain_append(hp_chain *chain, hp_plan_kind kind, hp_shape shape, hp_type type,
                         hp_error *error)
{
    if (chain->max_pixels && !hp_shape_check(&shape, chain->max_pixels, "output", error))
        return NULL;
    if (chain->count == chain->room) {
        int room = 2 * chain->room + 8;
        hp_plan *plans = hp_arena_alloc(chain->arena, room, sizeof *plans, error);
        if (!plans)
            return NULL;
        if (chain->count)
            memcpy(plans, chain->plans, chain->count * sizeof *plans);
        chain->plans = plans;
        chain->room = room;
    }
    hp_plan *plan = memset(&chain->plans[chain->count++], 0, sizeof *plan);
    chain->touched = true;
    plan->kind = kind;
    plan->serial = hp_serial_next();
    plan->in = chain->tensor;
    plan->out = chain->tensor = (hp_tensor){.shape = shape, .type = type};
    return plan;
}

void hp_chain_move(hp_chain *chain, hp_axis axis, double scale, double shift)
{
    hp_matrix move = HP_IDENTITY;
    move.at[axis][axis] = scale;
    move.at[axis][2] = shift;
    chain->description.matrix = hp_matrix_then(&chain->description.matrix, &move);
}

hp_matrix hp_chain_matrix(const hp_chain *chain, int64_t item)
{
    if (chain->tiled && item == HP_EVERY_ITEM)
        return (hp_matrix){0};
    hp_matrix matrix = chain->description.matrix;
    for (const hp_tile_record *tiled = chain->tiled; tiled; tiled = tiled->earlier) {
        hp_tile_place place = hp_tiling_place(tiled->tiling, item);
        hp_matrix to_tile = HP_IDENTITY;
        for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++)
            to_tile.at[axis][2] = -hp_tiling_start(&tiled->tiling[axis], place.index[axis]);
        to_tile = hp_matrix_then(&tiled->before, &to_tile);
        matrix = hp_matrix_then(&to_tile, &matrix);
        item = place.picture;
    }
    return matrix;
}

bool hp_chain_transform(const hp_chain *chain, int64_t item, hp_transform transform[2])
{
    hp_matrix matrix = hp_chain_matrix(chain, item);
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++)
        transform[axis] = (hp_transform){matrix.at[axis][axis], matrix.at[axis][2]};
    return !chain->warped && hp_matrix_exists(&matrix);
}

float hp_chain_range(const hp_chain *chain, hp_type type)
{
    return hp_type_is_levels(type) && !chain->unscaled ? hp_type_max(type) : 1;
}

bool hp_chain_convert(hp_chain *chain, hp_type type, bool interleaved, hp_error *error)
{
    interleaved = interleaved && chain->tensor.shape.c > 1;
    if (chain->tensor.type == type && chain->tensor.interleaved == interleaved)
        return true;
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_CONVERT, chain->tensor.shape, type, error);
    if (!plan)
        return false;
    plan->out.interleaved = chain->tensor.interleaved = interleaved;
    plan->convert.in_range = hp_chain_range(chain, plan->in.type);
    plan->convert.out_range = hp_chain_range(chain, type);
    return true;
}

/* Unscaled integers are often labels, where a clamped -1 would pass for class 0. After arithmetic,
 * which makes `added_level` infinite, there is no telling. Returns whether the input is to fail. */
static bool refuse_clamped_value(const hp_chain *chain, hp_type type)
{
    float value = chain->least_value < 0 ? chain->least_value : chain->added_level;
    bool clamped = isfinite(chain->added_level) && (value < 0 || value > hp_type_max(type));
    if (clamped)
        snprintf(chain->warnings->failure, sizeof chain->warnings->failure,
                 "--value %g does not fit %s, which holds 0 to %g; choose another, or write floats",
                 (double)value, hp_type_name(type), (double)hp_type_max(type));
    return clamped;
}

/* Has a conversion to levels count the labels that it clamps. */
static void count_clamped(const hp_chain *chain, hp_plan *plan)
{
    /* No filter overshoots by more than this share of the range. */
    float top = hp_type_max(plan->out.type) / plan->convert.out_range;
    float overshoot = chain->blended ? 0.75f * top : 0;
    plan->convert.counts_clamped = plan->convert.of_labels = true;
    plan->convert.low = -overshoot;
    plan->convert.high = top + overshoot;
}

bool hp_chain_store(hp_chain *chain, hp_type type, bool interleaved, hp_error *error)
{
    hp_type stored = chain->tensor.type;
    bool may_clamp = hp_type_is_levels(type) && chain->labels && stored != type && stored != HP_U8;
    if (chain->unscaled && hp_type_is_levels(type) && refuse_clamped_value(chain, type))
        may_clamp = false;
    /* In an fp16 chain, levels must be rounded to fp16 on the way. Only bytes that stay bytes are
     * unchanged by that. */
    if (hp_type_is_levels(stored) && chain->dtype == HP_F16 && type != HP_F16 &&
        !(stored == HP_U8 && type == HP_U8) && !hp_chain_convert(chain, HP_F16, false, error))
        return false;
    if (!hp_chain_convert(chain, type, interleaved, error))
        return false;
    if (may_clamp)
        count_clamped(chain, &chain->plans[chain->count - 1]);
    return true;
}

bool hp_chain_store_kept(hp_chain *chain, bool interleaved, hp_error *error)
{
    hp_tensor *tensor = &chain->tensor;
    if (!hp_type_is_opaque(chain->kept))
        return hp_chain_convert(chain, chain->kept, interleaved, error);
    if (tensor->type != chain->kept) {
        hp_tensor joined = {hp_chain_shape(chain), chain->kept};
        if (!hp_chain_convert(chain, hp_opaque_split(&joined).type, false, error))
            return false;
        *tensor = joined;
    }
    tensor->interleaved = interleaved && tensor->shape.c > 1;
    return true;
}

void hp_chain_note_arithmetic(hp_chain *chain)
{
    chain->added_level = INFINITY;
    chain->description.rescaled = true;
    chain->labels = chain->any_range = chain->unit_range = chain->normalized = false;
}

void hp_chain_forget_colour(hp_chain *chain)
{
    if (!chain->description.colour.linear)
        chain->description.colour = (hp_colour){0};
}

void hp_chain_forget_channels(hp_chain *chain, bool alpha)
{
    hp_description *description = &chain->description;
    description->alpha = alpha;
    description->inner_alpha = 0;
    description->rescaled = true;
    description->bands = description->gray_bands = description->vectors = false;
    description->names = (hp_bytes){0};
    if (description->hole.kind == HP_HOLE_HUGE)
        description->hole.kind = HP_HOLE_LOST;
}

void hp_chain_count_outliers(hp_plan *plan)
{
    float white = hp_type_max(plan->out.type) / plan->convert.out_range;
    plan->convert.counts_clamped = true;
    plan->convert.low = -white;
    plan->convert.high = 2 * white;
}

void hp_chain_guard_range(hp_chain *chain, bool indexed)
{
    for (int i = 0; chain->any_range && i < chain->count; i++) {
        hp_plan *plan = &chain->plans[i];
        if (plan->kind != HP_PLAN_CONVERT || hp_type_is_levels(plan->in.type) ||
            !hp_type_is_levels(plan->out.type))
            continue;
        hp_convert_plan *convert = &plan->convert;
        convert->guards_range = indexed || !(convert->of_labels && chain->unscaled);
        convert->for_exact &= !convert->guards_range; /* an image's stricter limit holds */
        if (!convert->counts_clamped)
            hp_chain_count_outliers(plan);
        return;
    }
}

bool hp_chain_widen_bf16(hp_chain *chain, hp_error *error)
{
    return chain->tensor.type != HP_BF16 || hp_chain_convert(chain, HP_F32, false, error);
}

bool hp_chain_make_readable(hp_chain *chain, hp_error *error)
{
    hp_type type = chain->tensor.type;
    if (!hp_type_is_levels(type) || (type == HP_U8 && chain->dtype == HP_F32 && !chain->unscaled))
        return true;
    return hp_chain_store(chain, chain->dtype, false, error);
}

hp_shape hp_chain_shape(const hp_chain *chain)
{
    hp_shape shape = chain->tensor.shape;
    if (chain->keeps_type && chain->tensor.type != chain->kept)
        shape.c /= hp_opaque_parts(chain->kept);
    return shape;
}

hp_dims hp_chain_dims(const hp_chain *chain, bool channels_last)
{
    hp_shape shape = hp_chain_shape(chain);
    if (chain->grid[HP_AXIS_W] && chain->rank == 4)
        return (hp_dims){3, {shape.n, shape.h, shape.w}};
    return hp_dims_from_shape(shape, chain->rank, channels_last);
}

hp_dims_string hp_chain_shape_text(const hp_chain *chain)
{
    hp_dims dims = hp_chain_dims(chain, chain->channels_last);
    return hp_dims_text(&dims);
}

float *hp_chain_per_channel(hp_chain *chain, hp_values values, const char *option, hp_error *error)
{
    int64_t channels = hp_chain_shape(chain).c;
    if (values.count > 1 && values.count != channels) {
        hp_error_set(error, NULL,
                     "%s has %d values, but the input of shape %s has %" PRId64
                     " channel%s; give one value, or one per channel",
                     option, values.count, hp_chain_shape_text(chain).text, channels,
                     channels == 1 ? "" : "s");
        return NULL;
    }
    float *each = hp_arena_zeroed(chain->arena, chain->tensor.shape.c, sizeof *each, error);
    for (int64_t c = 0; each && values.count && c < channels; c++)
        each[c] = (float)values.at[values.count > 1 ? c : 0];
    return each;
}

/* Under --keep-type, replaces each channel's value by the levels of its parts. */
static bool cut_values(const hp_chain *chain, hp_values values, float *each, hp_error *error)
{
    hp_type type = chain->kept;
    for (int64_t c = 0; values.count && c < hp_chain_shape(chain).c; c++) {
        int64_t i = values.count > 1 ? c : 0;
        double value = values.at[i];
        long double whole = values.whole ? values.whole[i] : value;
        bool held =
            type == HP_F32 || type == HP_F16 || type == HP_BF16
                ? isfinite(each[c]) || !isfinite(value)
                : hp_opaque_split_value(type, value, whole, each + c * hp_opaque_parts(type));
        if (!held)
            return hp_fail(error, "--value %.*Lg is no value of its type, %s; choose another",
                           whole == floorl(whole) && fabs(value) < 1e20 ? 20 : 6, whole,
                           hp_type_name(type));
    }
    return true;
}

float *hp_chain_border_value(hp_chain *chain, hp_values values, hp_error *error)
{
    hp_description *description = &chain->description;
    double own = description->hole.value;
    bool is_hole = !values.count && description->hole.kind == HP_HOLE_VALUE;
    if (!is_hole && chain->palette_white != 0)
        own =
            hp_palette_entry(&description->palette, values.at, values.count, chain->palette_white);
    /* As a double, the largest integer of 64 bits is one too large. */
    long double whole =
        (long double)own - (chain->keeps_type && !hp_opaque_holds(chain->kept, own));
    if (is_hole || chain->palette_white != 0)
        values = (hp_values){&own, 1, &whole};
    float *each = hp_chain_per_channel(chain, values, "--value", error);
    if (each && chain->keeps_type && !cut_values(chain, values, each, error))
        return NULL;
    for (int64_t c = 0; each && c < chain->tensor.shape.c; c++) {
        hp_chain_check_value(chain, each[c]);
        chain->added_level = fmaxf(chain->added_level, each[c]);
        chain->least_value = fminf(chain->least_value, each[c]);
        chain->warnings->hinted[HP_HINT_VALUE_IN_LEVELS] |=
            hp_chain_looks_like_level(chain, each[c]);
    }
    return each;
}

bool hp_chain_looks_like_level(const hp_chain *chain, float number)
{
    return chain->unit_range && number >= 2 && number <= 255;
}

void hp_chain_check_value(const hp_chain *chain, float value)
{
    if (chain->dtype == HP_F16 && isfinite(value) && fabsf(value) >= HP_HALF_OVERFLOW)
        hp_warn(chain->warnings,
                "--value %g overflows fp16 and becomes infinite; work in fp32 instead",
                (double)value);
}
