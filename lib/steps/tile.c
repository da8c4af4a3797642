#include "steps/tile.h"

#include <inttypes.h>

#include "options/values.h"

bool hp_tile_plan_step(hp_chain *chain, const void *options, hp_error *error)
{
    const hp_tile_options *tile = options;
    hp_shape in = chain->tensor.shape, out = in;
    out.w = tile->size[HP_AXIS_W];
    out.h = tile->size[HP_AXIS_H];
    if (in.w < out.w || in.h < out.h)
        return hp_fail(error,
                       "the image of %" PRId64 "x%" PRId64 " is smaller than a tile of %" PRId64
                       "x%" PRId64 "; put pad --at-least %" PRId64 "x%" PRId64 " before tile",
                       in.w, in.h, out.w, out.h, out.w, out.h);
    hp_tiling across = hp_tiling_make(in.w, out.w, tile->overlap[HP_AXIS_W]);
    hp_tiling down = hp_tiling_make(in.h, out.h, tile->overlap[HP_AXIS_H]);
    out.n = hp_mul(in.n, (int64_t)across.count * down.count);
    chain->rank = chain->rank == 5 ? 5 : 4;
    if (out.n == in.n)
        return true;

    hp_tile_record *tiled = hp_arena_alloc(chain->arena, 1, sizeof *tiled, error);
    hp_plan *plan =
        tiled ? hp_chain_append(chain, HP_PLAN_TILE, out, chain->tensor.type, error) : NULL;
    if (!plan)
        return false;
    plan->tile = (hp_tile_plan){{across, down}};
    *tiled = (hp_tile_record){{across, down}, chain->description.matrix, chain->tiled};
    chain->description.matrix = HP_IDENTITY;
    chain->tiled = tiled;
    return true;
}

void hp_tile_read_overlap(const hp_arg *arg, int64_t overlap[2])
{
    overlap[HP_AXIS_W] = 0;
    if (hp_arg_wholes(arg, 0, HP_MAX_WHOLE, overlap, 2) < 2)
        overlap[HP_AXIS_H] = overlap[HP_AXIS_W];
}

enum { SIZE, OVERLAP };
static const hp_option option_table[] = {
    [SIZE] = {"size", "WxH", "the size of a tile"},
    [OVERLAP] = {"overlap", "N|X,Y", "the pixels that neighbours share (default 0)"},
    {0},
};

static hp_step build(const hp_step_request *request)
{
    const hp_arg *args = request->args;
    hp_tile_options *tile = request->settings;
    hp_arg_one_of(&args[SIZE], 1, "tile");
    hp_arg_size(&args[SIZE], HP_SIDES_BOTH, tile->size);
    hp_tile_read_overlap(&args[OVERLAP], tile->overlap);
    if (args[OVERLAP].text && (tile->overlap[HP_AXIS_W] >= tile->size[HP_AXIS_W] ||
                               tile->overlap[HP_AXIS_H] >= tile->size[HP_AXIS_H]))
        hp_arg_refuse(&args[OVERLAP], "it must be less than the size of a tile");
    return (hp_step){hp_tile_plan_step, tile, .only_moves = true};
}

const hp_verb hp_tile_step = {
    .name = "tile",
    .summary = "cut into a batch of tiles",
    .usage = "--size WxH [--overlap N|X,Y] INPUT... -o OUTPUT",
    .example = "halfpix tile --size 32x32 --overlap 8 scan.png -o tiles.npy",
    .options = option_table,
    .build = build,
    .settings_bytes = sizeof(hp_tile_options),
};
