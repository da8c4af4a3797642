#include "steps/pad.h"

#include <inttypes.h>

#include "options/values.h"
#include "plan/remap.h"
#include "steps/borders.h"

/* Turns --to, --at-least and --multiple into amounts. */
static bool resolve_amounts(hp_pad_options *pad, hp_shape in, hp_error *error)
{
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++) {
        int64_t side = *hp_shape_axis(&in, axis);
        int64_t goal = pad->rule == HP_PAD_TO         ? pad->size[axis]
                       : pad->rule == HP_PAD_AT_LEAST ? hp_max(side, pad->size[axis])
                                                      : hp_round_up(side, pad->size[axis]);
        if (goal < side)
            return hp_fail(error,
                           "the input of %" PRId64 "x%" PRId64 " is larger than --to %" PRId64
                           "x%" PRId64 "; shrink it first with resize --fit",
                           in.w, in.h, pad->size[0], pad->size[1]);
        pad->before[axis] = pad->top_left ? 0 : (goal - side + pad->round_up) / 2;
        pad->after[axis] = goal - side - pad->before[axis];
    }
    return true;
}

/* The part of a side that the border extends. As in PyTorch, circular wraps what cropping left. */
static hp_range extended_part(const hp_pad_options *pad, hp_axis axis, int64_t side)
{
    if (pad->border != HP_BORDER_CIRCULAR)
        return (hp_range){0, side};
    return (hp_range){hp_max(-pad->before[axis], 0), side - hp_max(-pad->after[axis], 0)};
}

bool hp_pad_plan_step(hp_chain *chain, const void *options, hp_error *error)
{
    hp_pad_options pad = *(const hp_pad_options *)options;
    hp_shape in = chain->tensor.shape, out = in;
    if (pad.rule != HP_PAD_AMOUNTS && !resolve_amounts(&pad, in, error))
        return false;
    if ((pad.before[HP_AXIS_D] || pad.after[HP_AXIS_D]) && chain->rank < 5)
        return hp_fail(error, "padding front and back needs a volume (N, C, D, H, W), not shape %s",
                       hp_chain_shape_text(chain).text);

    hp_range part[3];
    bool grows = false;
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_D; axis++) {
        int64_t *side = hp_shape_axis(&out, axis);
        part[axis] = extended_part(&pad, axis, *side);
        grows |= pad.before[axis] > 0 || pad.after[axis] > 0;
        *side += pad.before[axis] + pad.after[axis];
        if (*side < 1 || part[axis].end <= part[axis].first)
            return hp_fail(error, "the negative amounts of --pad leave nothing of shape %s",
                           hp_chain_shape_text(chain).text);
    }

    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++)
        hp_chain_move(chain, axis, 1, (double)pad.before[axis]);

    bool fills = pad.value.count || (grows && pad.border == HP_BORDER_CONSTANT);
    float *constant = fills ? hp_chain_border_value(chain, pad.value, error) : NULL;
    if (fills && !constant)
        return false;
    if (!grows && hp_shape_count(&out) == hp_shape_count(&in))
        return true;
    hp_remap_plan *remap = hp_remap_append(chain, out, constant, error);
    if (!remap)
        return false;
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_D; axis++) {
        int32_t start = (int32_t)part[axis].first, size = (int32_t)part[axis].end - start;
        int32_t shift = (int32_t)pad.before[axis] + start;
        int64_t outputs = *hp_shape_axis(&out, axis);
        for (int32_t i = 0; i < outputs; i++)
            remap->index[axis][i] = start + hp_border_index(pad.border, i - shift, size);
    }
    return true;
}

enum { PAD, TO, AT_LEAST, MULTIPLE, ANCHOR, ROUND, MODE, VALUE };
static const char *const anchors[] = {"center", "top-left", NULL};
static const char *const roundings[] = {"down", "up", NULL};
static const char *const modes[] = {HP_BORDER_NAMES, NULL};

static const hp_option option_table[] = {
    [PAD] = {"pad", "AMOUNTS", "N, or X,Y, or L,R,T,B[,FRONT,BACK]; negative crops"},
    [TO] = {"to", "WxH", "pad up to this size"},
    [AT_LEAST] = {"at-least", "WxH", "the same, but a longer side stays as it is"},
    [MULTIPLE] = {"multiple", "N", "pad each side up to a multiple of N"},
    [ANCHOR] = {"anchor", "PLACE", "for those three (default center)", anchors},
    [ROUND] = {"round", "HOW", "for the centre (default down)", roundings},
    [MODE] = {"mode", "BORDER", "default constant", modes},
    [VALUE] = {"value", "V[,V...]", "the constant, or one per channel (default 0)"},
    {0},
};

static void read_amounts(const hp_arg *arg, hp_pad_options *pad)
{
    int64_t amounts[6];
    int count = hp_arg_wholes(arg, -HP_PAD_MAX, HP_PAD_MAX, amounts, HP_COUNT(amounts));
    if (count == 0 || count == 3 || count == 5) {
        hp_arg_refuse(arg, "expected N, or X,Y, or L,R,T,B, or L,R,T,B,FRONT,BACK");
        return;
    }
    for (int64_t axis = 0; axis < (count == 6 ? 3 : 2); axis++) {
        pad->before[axis] = amounts[count <= 2 ? axis % count : 2 * axis];
        pad->after[axis] = amounts[count <= 2 ? axis % count : 2 * axis + 1];
    }
}

static hp_step build(const hp_step_request *request)
{
    const hp_arg *args = request->args;
    hp_pad_options *pad = request->settings;
    pad->rule = hp_arg_one_of(&args[PAD], MULTIPLE + 1, "pad");
    if (pad->rule == HP_PAD_AMOUNTS) {
        read_amounts(&args[PAD], pad);
        hp_arg_unused(&args[ANCHOR], "with --pad");
        hp_arg_unused(&args[ROUND], "with --pad");
    } else if (pad->rule != HP_PAD_MULTIPLE) {
        hp_arg_size(&args[pad->rule], HP_SIDES_BOTH, pad->size);
    } else {
        pad->size[0] = pad->size[1] = hp_arg_whole(&args[MULTIPLE], 1, HP_MAX_WHOLE, 1);
    }
    pad->top_left = hp_arg_choice(&args[ANCHOR], 0);
    if (pad->top_left)
        hp_arg_unused(&args[ROUND], "unless --anchor is center");
    pad->round_up = hp_arg_choice(&args[ROUND], 0);
    pad->border = hp_border_named(hp_arg_choice(&args[MODE], HP_BORDER_CONSTANT));
    if (pad->border != HP_BORDER_CONSTANT)
        hp_arg_unused(&args[VALUE], "unless --mode is constant");
    pad->value = hp_arg_reals(&args[VALUE], request->keep_type ? HP_STORED : HP_ANY_REAL);
    return (hp_step){hp_pad_plan_step, pad, .only_moves = true,
                     .border = pad->border == HP_BORDER_CONSTANT ? &pad->value : NULL};
}

const hp_verb hp_pad_step = {
    .name = "pad",
    .summary = "extend or cut the edges, as F.pad does",
    .usage = "(--pad|--to|--at-least|--multiple) INPUT... -o OUTPUT",
    .example = "halfpix pad --multiple 64 --mode reflect scan.png -o padded.png",
    .options = option_table,
    .build = build,
    .settings_bytes = sizeof(hp_pad_options),
};
