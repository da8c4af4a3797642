#include "cpu/join.h"

#include "cpu/resize/vertical_first.h"
#include "cpu/warp/run_warp.h"

/* Whether `plan` does nothing but separate the channels of a window of its input. */
static bool only_splits(const hp_plan *plan)
{
    return plan->kind == HP_PLAN_CONVERT && plan->in.interleaved && !plan->out.interleaved &&
           plan->in.type == plan->out.type && !plan->convert.clip &&
           plan->in.shape.c <= HP_MAX_PIXEL_CHANNELS;
}

static bool rounds_to_bytes(const hp_plan *plan)
{
    return plan->kind == HP_PLAN_CONVERT && plan->in.type == HP_F32 && plan->out.type == HP_U8 &&
           plan->convert.out_range == 255 && !plan->convert.counts_clamped &&
           plan->in.shape.w == plan->out.shape.w && plan->in.shape.h == plan->out.shape.h;
}

/* Whether it does nothing but interleave bytes. */
static bool only_merges(const hp_plan *plan)
{
    return plan->kind == HP_PLAN_CONVERT && plan->in.type == HP_U8 && plan->out.type == HP_U8 &&
           plan->out.interleaved && plan->in.shape.w == plan->out.shape.w &&
           plan->in.shape.h == plan->out.shape.h;
}

/* Whether `plan` is Pillow's horizontal pass on three channels, which takes and gives either
 * layout. */
static bool filters_pixels(const hp_plan *plan)
{
    return plan->kind == HP_PLAN_EXACT && plan->exact.rule == HP_EXACT_PILLOW &&
           plan->exact.axis == HP_AXIS_W && plan->in.shape.c == HP_BYTE_GROUPS &&
           plan->in.shape.d == 1;
}

/* The same for OpenCV's, which gives interleaved results only of an interleaved input. */
static bool interpolates_pixels(const hp_plan *plan)
{
    return plan->kind == HP_PLAN_EXACT && plan->exact.rule == HP_EXACT_OPENCV_FIRST &&
           plan->in.interleaved && plan->in.shape.c == 3;
}

/* Returns whether the first of `count` plans interleaves, or the second does after a vertical pass.
 * That pass treats all samples alike, and is then made to take interleaved ones. */
static bool take_pixels(hp_plan *plans, int count)
{
    bool blends = count > 1 && plans->kind == HP_PLAN_EXACT && plans->exact.axis == HP_AXIS_H;
    if (count == 0 || !only_merges(&plans[blends]))
        return false;
    if (blends)
        plans[0].in.interleaved = plans[0].out.interleaved = plans[1].in.interleaved = true;
    return true;
}

/* Whether `plan` can read the input of `split` in place of its output. */
static bool reads_pixels(const hp_plan *plan, const hp_plan *split, bool streamed)
{
    if (plan->kind == HP_PLAN_RESIZE)
        return hp_vertical_first_reads_pixels(plan, streamed);
    if (plan->kind == HP_PLAN_WARP)
        return hp_cpu_warps_bytes(plan) && split->in.shape.w == split->out.shape.w &&
               split->in.shape.h == split->out.shape.h;
    return filters_pixels(plan) ||
           (plan->kind == HP_PLAN_EXACT && plan->exact.rule == HP_EXACT_OPENCV_FIRST);
}

static bool writes_bytes(const hp_plan *plan)
{
    return plan->kind == HP_PLAN_RESIZE || plan->kind == HP_PLAN_WARP;
}

static bool writes_pixels(const hp_plan *plan)
{
    return plan->kind == HP_PLAN_WARP ? hp_cpu_warps_bytes(plan) : plan->in.interleaved;
}

/* Moves the windows of `taps` on by `by` inputs. The table that it had stays as it was. */
static bool shift_taps(hp_taps *taps, int64_t by, hp_arena *arena, hp_error *error)
{
    if (by == 0)
        return true;
    int32_t *first = hp_arena_alloc(arena, taps->outputs, sizeof *first, error);
    for (int64_t i = 0; first && i < taps->outputs; i++)
        first[i] = taps->first[i] + (int32_t)by;
    taps->first = first;
    taps->copies = false;
    return first != NULL;
}

static bool take_in_split(hp_plan *plan, const hp_plan *split, hp_arena *arena, hp_error *error)
{
    plan->in = split->in;
    if (plan->kind == HP_PLAN_WARP)
        return true;
    if (plan->kind == HP_PLAN_EXACT) {
        plan->exact.top = split->convert.y;
        return shift_taps(&plan->exact.taps, split->convert.x, arena, error);
    }
    return shift_taps(&plan->resize.x, split->convert.x, arena, error) &&
           shift_taps(&plan->resize.y, split->convert.y, arena, error);
}

int hp_cpu_join(hp_plan *joined, hp_plan *plans, int count, bool streamed, hp_arena *arena,
                hp_error *error)
{
    bool splits = count > 1 && only_splits(plans) && reads_pixels(&plans[1], plans, streamed);
    int taken = splits ? 2 : 1;
    *joined = plans[taken - 1];
    if (splits && !take_in_split(joined, plans, arena, error))
        return 0;
    if ((filters_pixels(joined) || interpolates_pixels(joined)) &&
        take_pixels(plans + taken, count - taken))
        joined->out.interleaved = true;
    if (taken < count && joined->kind == HP_PLAN_EXACT && joined->out.interleaved &&
        only_merges(&plans[taken]))
        return taken + 1;
    if (taken == count || !writes_bytes(joined) || !rounds_to_bytes(&plans[taken]))
        return taken;
    if (!plans[taken].out.interleaved || writes_pixels(joined)) {
        joined->out = plans[taken].out;
        return taken + 1;
    }
    joined->out.type = HP_U8;
    plans[taken].in.type = HP_U8; /* all that is left for it is to interleave them */
    return taken;
}
