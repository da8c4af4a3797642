#include "steps/stitch.h"

#include <inttypes.h>

#include "options/values.h"
#include "plan/fields.h"
#include "steps/tile.h"

/* Sets `tiling` to how a picture of shape `out` was cut into the chain's items. */
static bool find_tiling(const hp_chain *chain, const int64_t overlap[2], hp_shape out,
                        hp_tiling tiling[2], hp_error *error)
{
    hp_shape in = chain->tensor.shape;
    if (in.w > out.w || in.h > out.h)
        return hp_fail(error,
                       "its tiles of %" PRId64 "x%" PRId64 " do not fit a picture of %" PRId64
                       "x%" PRId64 "; give stitch the --size of the whole picture",
                       in.w, in.h, out.w, out.h);
    if (overlap[HP_AXIS_W] >= in.w || overlap[HP_AXIS_H] >= in.h)
        return hp_fail(error,
                       "its tiles of %" PRId64 "x%" PRId64 " cannot overlap by %" PRId64 ",%" PRId64
                       "; give stitch a smaller --overlap",
                       in.w, in.h, overlap[HP_AXIS_W], overlap[HP_AXIS_H]);
    hp_tiling across = tiling[HP_AXIS_W] = hp_tiling_make(out.w, in.w, overlap[HP_AXIS_W]);
    hp_tiling down = tiling[HP_AXIS_H] = hp_tiling_make(out.h, in.h, overlap[HP_AXIS_H]);
    int64_t count = (int64_t)across.count * down.count;
    return in.n % count == 0 ||
           hp_fail(
               error,
               "a picture of %" PRId64 "x%" PRId64 " takes %" PRId64 " tiles of %" PRId64
               "x%" PRId64 " (%" PRId32 " across and %" PRId32 " down), but shape %s has %" PRId64
               "; %s",
               out.w, out.h, count, in.w, in.h, across.count, down.count,
               hp_chain_shape_text(chain).text, in.n,
               chain->rank < 4
                   ? "stitch takes one N,C,H,W array, so first join files with convert-fp32 --stack"
                   : "give stitch the picture's --size and the --overlap that it was cut with");
}

bool hp_stitch_blends(const hp_stitch_options *stitch, hp_shape tiles)
{
    bool overlap = false;
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++) {
        int64_t side = stitch->size[axis], size = *hp_shape_axis(&tiles, axis);
        overlap |= side > size && (stitch->overlap[axis] || side % size);
    }
    return overlap && stitch->blend != HP_STITCH_NEAREST;
}

static bool make_weights(hp_stitch_plan *plan, hp_axis axis, bool linear, hp_arena *arena,
                         hp_error *error)
{
    const hp_tiling *tiling = &plan->tiling[axis];
    int64_t size = tiling->size;
    float *weight = plan->weight[axis] = hp_arena_alloc(arena, size, sizeof *weight, error);
    float *before = plan->before[axis] =
        weight ? hp_arena_alloc(arena, tiling->count * size, sizeof *before, error) : NULL;
    float *total = before ? hp_arena_zeroed(arena, tiling->side, sizeof *total, error) : NULL;
    if (!total)
        return false;
    for (int64_t i = 0; i < size; i++)
        weight[i] = linear ? (float)hp_min(i + 1, size - i) : 1;
    for (int32_t tile = 0; tile < tiling->count; tile++) {
        float *sums = total + hp_tiling_start(tiling, tile);
        for (int64_t i = 0; i < size; i++) {
            *before++ = sums[i];
            sums[i] += weight[i];
        }
    }
    if (axis == HP_AXIS_W)
        plan->total = total;
    return true;
}

/* Whether each tile goes back to where it was cut from, as the steps since have scaled that. */
static bool undoes(const hp_tiling tiling[2], const hp_tile_record *tiled, const hp_matrix *since)
{
    if (!hp_matrix_is_affine(since) || since->at[0][1] != 0 || since->at[1][0] != 0)
        return false;
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++) {
        if (tiling[axis].count != tiled->tiling[axis].count)
            return false;
        for (int32_t tile = 0; tile < tiling[axis].count; tile++)
            if (hp_tiling_start(&tiling[axis], tile) !=
                since->at[axis][axis] * hp_tiling_start(&tiled->tiling[axis], tile))
                return false;
    }
    return true;
}

bool hp_stitch_plan_step(hp_chain *chain, const void *options, hp_error *error)
{
    const hp_stitch_options *stitch = options;
    hp_shape in = chain->tensor.shape, out = in;
    out.n = 1;
    out.w = stitch->size[HP_AXIS_W];
    out.h = stitch->size[HP_AXIS_H];
    hp_stitch_plan made = {0};
    if (!hp_shape_check(&out, chain->max_pixels, "output", error) ||
        !find_tiling(chain, stitch->overlap, out, made.tiling, error))
        return false;
    const hp_tiling *across = &made.tiling[HP_AXIS_W], *down = &made.tiling[HP_AXIS_H];
    out.n = in.n / across->count / down->count;
    if (out.n == in.n)
        return true;

    hp_matrix *matrix = &chain->description.matrix;
    if (chain->tiled && undoes(made.tiling, chain->tiled, matrix)) {
        *matrix = hp_matrix_then(&chain->tiled->before, matrix);
        chain->tiled = chain->tiled->earlier;
    } else {
        *matrix = (hp_matrix){0};
    }
    made.blends = hp_stitch_blends(stitch, in);
    bool linear = stitch->blend == HP_STITCH_LINEAR;
    hp_field field;
    if (!hp_field_begin(chain, made.blends, NULL, &field, error))
        return false;
    out.c = chain->tensor.shape.c;
    if (made.blends && !(hp_chain_make_readable(chain, error) &&
                         make_weights(&made, HP_AXIS_W, linear, chain->arena, error) &&
                         make_weights(&made, HP_AXIS_H, linear, chain->arena, error)))
        return false;
    hp_type type = made.blends ? chain->dtype : chain->tensor.type;
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_STITCH, out, type, error);
    if (!plan)
        return false;
    plan->stitch = made;
    return hp_field_end(chain, &field, NULL, error);
}

enum { SIZE, OVERLAP, BLEND };
static const char *const blends[] = {"mean", "linear", NULL}; /* in the order of hp_stitch_blend */

static const hp_option option_table[] = {
    [SIZE] = {"size", "WxH", "the size of the whole picture"},
    [OVERLAP] = {"overlap", "N|X,Y", "the pixels that neighbours share (default 0)"},
    [BLEND] = {"blend", "HOW", "the weights in an overlap (default mean)", blends},
    {0},
};

static hp_step build(const hp_step_request *request)
{
    const hp_arg *args = request->args;
    hp_stitch_options *stitch = request->settings;
    hp_arg_one_of(&args[SIZE], 1, "stitch");
    hp_arg_size(&args[SIZE], HP_SIDES_BOTH, stitch->size);
    hp_tile_read_overlap(&args[OVERLAP], stitch->overlap);
    stitch->blend =
        hp_arg_choice(&args[BLEND], request->labels ? HP_STITCH_NEAREST : HP_STITCH_MEAN);
    if (request->labels && args[BLEND].text)
        hp_refuse(args->parser,
                  "--blend %s would blend the labels of --%s; leave it out, and each pixel comes "
                  "from the tile with the nearest centre",
                  args[BLEND].text, request->labels);
    return (hp_step){hp_stitch_plan_step, stitch, .only_moves = stitch->blend == HP_STITCH_NEAREST};
}

const hp_verb hp_stitch_step = {
    .name = "stitch",
    .summary = "join a batch of tiles into a picture",
    .usage = "--size WxH [--overlap N|X,Y] INPUT... -o OUTPUT",
    .example = "halfpix stitch --size 96x64 --overlap 8 scores.npy -o scores.png",
    .options = option_table,
    .build = build,
    .settings_bytes = sizeof(hp_stitch_options),
};
