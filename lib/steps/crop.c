#include "steps/crop.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "options/values.h"

/* Each narrow_ function keeps only the outputs in `window`, and turns the window into the part of
 * the input that those read, from whose start the tables then count. */

static void narrow_taps(hp_taps *taps, hp_range *window)
{
    hp_range kept = *window;
    *window = hp_taps_span(taps, kept);
    taps->outputs = (int32_t)(kept.end - kept.first);
    taps->first += kept.first;
    taps->count += kept.first;
    if (taps->weight)
        taps->weight += kept.first * taps->taps;
    else
        taps->fixed += kept.first * taps->taps;
    for (int32_t i = 0; i < taps->outputs; i++)
        taps->first[i] -= (int32_t)window->first;
}

static void narrow_index(int32_t **index, hp_range *window)
{
    int64_t outputs = window->end - window->first;
    *index += window->first;
    *window = hp_index_span(*index, (hp_range){0, outputs});
    window->end = hp_max(window->end, 1);
    for (int64_t i = 0; i < outputs; i++)
        if ((*index)[i] != HP_OUTSIDE)
            (*index)[i] -= (int32_t)window->first;
}

static void set_size(hp_tensor *tensor, const hp_range window[2])
{
    tensor->shape.w = window[HP_AXIS_W].end - window[HP_AXIS_W].first;
    tensor->shape.h = window[HP_AXIS_H].end - window[HP_AXIS_H].first;
}

/* Plans that count something for a warning stay whole, so that the count is the same as when each
 * step is a command of its own. */
static bool can_narrow(const hp_plan *plan)
{
    switch (plan->kind) {
    case HP_PLAN_CONVERT:
        return (plan->out.type != HP_F16 || plan->in.type == HP_U8) && plan->out.type != HP_BF16 &&
               !plan->convert.counts_clamped;
    case HP_PLAN_POINT:
        return !hp_point_counts(plan->point.op, plan->out.type) &&
               !plan->point.operand.stride[HP_AXIS_W] && !plan->point.operand.stride[HP_AXIS_H];
    case HP_PLAN_REMAP:
    case HP_PLAN_RESIZE:
    case HP_PLAN_MIX:
    case HP_PLAN_EXACT:
        return true;
    default:
        return false;
    }
}

static void narrow_plan(hp_plan *plan, hp_range window[2])
{
    set_size(&plan->out, window);
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++) {
        if (plan->kind == HP_PLAN_CONVERT) {
            int64_t *corner = axis == HP_AXIS_W ? &plan->convert.x : &plan->convert.y;
            window[axis] = (hp_range){window[axis].first + *corner, window[axis].end + *corner};
            *corner = 0;
        } else if (plan->kind == HP_PLAN_REMAP) {
            narrow_index(&plan->remap.index[axis], &window[axis]);
        } else if (plan->kind == HP_PLAN_RESIZE) {
            narrow_taps(axis == HP_AXIS_W ? &plan->resize.x : &plan->resize.y, &window[axis]);
        } else if (plan->kind == HP_PLAN_EXACT && plan->exact.axis == axis) {
            narrow_taps(&plan->exact.taps, &window[axis]);
        }
    }
    set_size(&plan->in, window);
}

/* The last plan is a plain copy of the window. Moves it as far towards the input as it goes. */
static void move_back(hp_chain *chain, hp_range window[2])
{
    hp_plan *plans = chain->plans, copy = plans[chain->count - 1];
    int at = chain->count - 1;
    for (; at > 0 && can_narrow(&plans[at - 1]); at--) {
        copy.in = copy.out = plans[at - 1].in;
        narrow_plan(&plans[at - 1], window);
    }
    if (at < chain->count - 1 && plans[at].kind == HP_PLAN_CONVERT) {
        plans[at].in = copy.in; /* a conversion cuts the window out as it goes */
        chain->count--;
    } else {
        memmove(&plans[at + 1], &plans[at], (chain->count - 1 - at) * sizeof *plans);
        set_size(&copy.out, window);
        plans[at] = copy;
    }
    plans[at].convert.x = window[HP_AXIS_W].first;
    plans[at].convert.y = window[HP_AXIS_H].first;
}

static int64_t centred(const hp_crop_options *crop, int64_t spare)
{
    return (int64_t)(crop->round_down ? floor : rint)((double)spare / 2);
}

bool hp_crop_plan_step(hp_chain *chain, const void *options, hp_error *error)
{
    const hp_crop_options *crop = options;
    hp_tensor out = chain->tensor;
    hp_shape in = out.shape;
    hp_range window[2];
    bool inside = true;
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++) {
        int64_t spare = *hp_shape_axis(&in, axis) - crop->size[axis];
        int64_t first = crop->placed ? crop->at[axis] : centred(crop, spare);
        window[axis] = (hp_range){first, first + crop->size[axis]};
        inside &= first >= 0 && first <= spare;
        hp_chain_move(chain, axis, 1, (double)-first);
    }
    if (!inside)
        return hp_fail(error,
                       "the crop of %" PRId64 "x%" PRId64 " at %" PRId64 ",%" PRId64
                       " is outside the image of %" PRId64 "x%" PRId64 "; pad or resize it first",
                       crop->size[0], crop->size[1], window[0].first, window[1].first, in.w, in.h);
    set_size(&out, window);
    if (out.shape.w == in.w && out.shape.h == in.h)
        return true;
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_CONVERT, out.shape, out.type, error);
    if (!plan)
        return false;
    plan->convert = (hp_convert_plan){.in_range = 1, .out_range = 1};
    move_back(chain, window);
    return true;
}

enum { SIZE, AT, ROUND };
static const char *const roundings[] = {"even", "down", NULL};

static const hp_option option_table[] = {
    [SIZE] = {"size", "WxH", "the window's size"},
    [AT] = {"at", "X,Y", "its top left corner (default: centred)"},
    [ROUND] = {"round", "HOW", "for the centre (default even)", roundings},
    {0},
};

static hp_step build(const hp_step_request *request)
{
    const hp_arg *args = request->args;
    hp_crop_options *crop = request->settings;
    hp_arg_one_of(&args[SIZE], 1, "crop");
    hp_arg_size(&args[SIZE], HP_SIDES_BOTH, crop->size);
    crop->placed = args[AT].text;
    if (crop->placed && hp_arg_wholes(&args[AT], 0, HP_MAX_WHOLE, crop->at, 2) != 2)
        hp_arg_refuse(&args[AT], "expected X,Y");
    if (crop->placed)
        hp_arg_unused(&args[ROUND], "with --at");
    crop->round_down = hp_arg_choice(&args[ROUND], 0);
    return (hp_step){hp_crop_plan_step, crop, .only_moves = true};
}

const hp_verb hp_crop_step = {
    .name = "crop",
    .summary = "cut out a window",
    .usage = "--size WxH [--at X,Y] INPUT... -o OUTPUT",
    .example = "halfpix resize --short 256 then crop --size 224x224 photo.jpg -o square.png",
    .options = option_table,
    .build = build,
    .settings_bytes = sizeof(hp_crop_options),
};
