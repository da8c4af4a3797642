#include "plan/plan.h"

#include <inttypes.h>
#include <stdio.h>

hp_range hp_index_span(const int32_t *index, hp_range outputs)
{
    hp_range span = {INT64_MAX, 0};
    for (int64_t i = outputs.first; i < outputs.end; i++) {
        if (index[i] != HP_OUTSIDE) {
            span.first = hp_min(span.first, index[i]);
            span.end = hp_max(span.end, index[i] + 1);
        }
    }
    return span.end ? span : (hp_range){0, 0};
}

bool hp_plan_needs_whole_items(const hp_plan *plan)
{
    return plan->kind == HP_PLAN_WARP || plan->kind == HP_PLAN_TRANSPOSE;
}

/* Whole rows of blocks, since the patches of one go down and up again. */
static hp_range patches_span(const hp_plan *plan, hp_range rows)
{
    int64_t block = plan->patches.size * plan->patches.merge;
    int64_t per_row = plan->out.shape.h / (plan->in.shape.h / block);
    return (hp_range){rows.first / per_row * block, hp_div_up(rows.end, per_row) * block};
}

/* The input row that an output row of a tile plan is cut from. */
static int64_t tile_source(const hp_plan *plan, int64_t row)
{
    const hp_tiling *tiling = plan->tile.tiling;
    hp_tile_place place = hp_tiling_place(tiling, row / plan->out.shape.h);
    return place.picture * plan->in.shape.h +
           hp_tiling_start(&tiling[HP_AXIS_H], place.index[HP_AXIS_H]) + row % plan->out.shape.h;
}

/* The first or the `last` input row that an output row of a stitch reads. */
static int64_t stitch_source(const hp_plan *plan, int64_t row, bool last)
{
    const hp_tiling *tiling = plan->stitch.tiling;
    int32_t y = (int32_t)(row % plan->out.shape.h);
    hp_range rows = hp_stitch_sources(&plan->stitch, HP_AXIS_H, y);
    hp_tile_place place = {
        row / plan->out.shape.h,
        {last ? tiling[HP_AXIS_W].count - 1 : 0, (int32_t)(last ? rows.end - 1 : rows.first)}};
    return hp_tiling_item(tiling, place) * plan->in.shape.h + y -
           hp_tiling_start(&tiling[HP_AXIS_H], place.index[HP_AXIS_H]);
}

/* For a plan whose items each read the input item of the same number. Rows count from its top. */
static hp_range needs_of_item(const hp_plan *plan, hp_range rows)
{
    switch (plan->kind) {
    case HP_PLAN_CONVERT:
        return (hp_range){rows.first + plan->convert.y, rows.end + plan->convert.y};
    case HP_PLAN_REMAP:
        return hp_index_span(plan->remap.index[HP_AXIS_H], rows);
    case HP_PLAN_PATCHES:
        return patches_span(plan, rows);
    case HP_PLAN_RESIZE:
        return hp_taps_span(&plan->resize.y, rows);
    case HP_PLAN_EXACT:
        return plan->exact.axis == HP_AXIS_H
                   ? hp_taps_span(&plan->exact.taps, rows)
                   : (hp_range){rows.first + plan->exact.top, rows.end + plan->exact.top};
    case HP_PLAN_TRANSPOSE:
    case HP_PLAN_WARP:
        return (hp_range){0, plan->in.shape.h};
    case HP_PLAN_FILL:
        return (hp_range){0, 0};
    case HP_PLAN_MIX:
    case HP_PLAN_POINT:
    case HP_PLAN_TILE:
    case HP_PLAN_STITCH:
        break;
    }
    return rows;
}

hp_range hp_plan_needs(const hp_plan *plan, hp_range rows)
{
    if (plan->kind == HP_PLAN_TILE)
        return (hp_range){tile_source(plan, rows.first), tile_source(plan, rows.end - 1) + 1};
    if (plan->kind == HP_PLAN_STITCH)
        return (hp_range){stitch_source(plan, rows.first, false),
                          stitch_source(plan, rows.end - 1, true) + 1};
    int64_t in_height = plan->in.shape.h, out_height = plan->out.shape.h;
    int64_t first = rows.first / out_height, last = (rows.end - 1) / out_height;
    hp_range needs = needs_of_item(
        plan, (hp_range){rows.first - first * out_height, rows.end - last * out_height});
    return needs.end ? (hp_range){first * in_height + needs.first, last * in_height + needs.end}
                     : needs;
}

/* Fails the input if any label, or over 1% of other samples, is `outside`. --exact is meant to
 * clamp a tensor, so there it takes most of them. */
static void check_range(const hp_plan *plan, int64_t outside, hp_warnings *warnings)
{
    bool exact = plan->convert.for_exact;
    if (!plan->convert.of_labels && outside <= hp_shape_count(&plan->out.shape) / (exact ? 2 : 100))
        return;
    double white = hp_type_max(plan->out.type) / plan->convert.out_range;
    snprintf(warnings->failure, sizeof warnings->failure,
             "%" PRId64 " of its samples %s outside the range from 0 to %g, which is all that %s; "
             "%sscale them with normalize, or %s",
             outside, outside == 1 ? "is" : "are", white,
             exact ? "the 8 bits of --exact or a preset hold" : "the image can show",
             white == 1 ? "add --unscaled if they are labels or levels, " : "",
             exact ? "resize without --exact" : "write a TIFF or .npy");
}

void hp_plan_warn(const hp_plan *plan, int64_t tally, hp_warnings *warnings)
{
    if (tally == 0)
        return;
    const char *plural = tally == 1 ? "" : "s";
    if (plan->kind == HP_PLAN_CONVERT && plan->convert.guards_range)
        check_range(plan, tally, warnings);
    else if (plan->kind == HP_PLAN_WARP)
        hp_warn(warnings,
                "%" PRId64 " invalid position%s (NaN, infinite or beyond 1e9 pixels) gave --value",
                tally, plural);
    else if (plan->kind == HP_PLAN_CONVERT && plan->convert.for_exact)
        hp_warn(warnings,
                "the 8-bit arithmetic of --exact clamped %" PRId64
                " integer%s to between 0 and %g; "
                "save a picture's levels as uint8, or resize without --exact",
                tally, plural, (double)(255 / plan->convert.out_range));
    else if (hp_type_is_levels(plan->out.type))
        hp_warn(warnings, "writing %s clamped %" PRId64 " label%s to between 0 and %g; %s",
                hp_type_name(plan->out.type), tally, plural,
                (double)(hp_type_max(plan->out.type) / plan->convert.out_range),
                plan->convert.out_range == 1
                    ? "write .npy with --keep-type instead"
                    : "add --indexed or --unscaled, or write .npy with --keep-type");
    else if (plan->out.type == HP_BF16)
        hp_warn(warnings,
                "%" PRId64 " finite value%s overflowed bf16 to infinity; "
                "normalize --clamp -3e38,3e38 before it would prevent that",
                tally, plural);
    else
        hp_warn(warnings,
                "%" PRId64 " finite value%s overflowed fp16 to infinity; "
                "%sconvert-fp16 --clip clamps to +-65504 instead",
                tally, plural, plan->kind != HP_PLAN_CONVERT ? "after steps in fp32, " : "");
}
