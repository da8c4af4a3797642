#include "steps/patchify.h"

#include <inttypes.h>

#include "options/values.h"
#include "plan/opaque.h"
#include "plan/remap.h"

typedef struct {
    hp_patches_plan patches;
    int64_t least_rows;
} patchify_options;

bool hp_patchify_plan_step(hp_chain *chain, const void *options, hp_error *error)
{
    const hp_patches_plan *patches = options;
    hp_shape in = chain->tensor.shape;
    int64_t size = patches->size, block = size * patches->merge;
    if (chain->rank == 5)
        return hp_fail(error, "patchify takes images, not a volume of shape %s",
                       hp_chain_shape_text(chain).text);
    if (in.w % block || in.h % block)
        return hp_fail(error,
                       "patchify needs sides that are multiples of %" PRId64 ", not %" PRId64
                       "x%" PRId64 "; resize or crop first, or pad --multiple %" PRId64,
                       block, in.w, in.h, block);

    int64_t parts = chain->keeps_type ? hp_opaque_parts(chain->kept) : 1, channels = in.c / parts;
    hp_shape out = {in.n, parts, 1, (in.h / size) * (in.w / size),
                    hp_mul(hp_mul(channels, patches->repeat), size * size)};
    /* The limit is on pixels, and from here on a pixel's channels lie side by side. */
    chain->max_pixels = hp_mul(hp_min(chain->max_pixels, HP_MAX_SAMPLES), channels);
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_PATCHES, out, chain->tensor.type, error);
    if (!plan)
        return false;
    plan->patches = *patches;
    chain->grid[HP_AXIS_W] = in.w / size;
    chain->grid[HP_AXIS_H] = in.h / size;
    chain->rank = chain->rank == 4 ? 4 : 2;
    chain->channels_last = chain->shows_colours = false;
    hp_chain_forget_channels(chain, false);
    hp_chain_forget_colour(chain);
    return true;
}

/* A remap adds the rows of zeros. */
static bool plan(hp_chain *chain, const void *options, hp_error *error)
{
    const patchify_options *patchify = options;
    if (!hp_patchify_plan_step(chain, &patchify->patches, error))
        return false;
    hp_shape in = chain->tensor.shape, out = in;
    out.h = hp_max(in.h, patchify->least_rows);
    if (out.h == in.h)
        return true;
    const float *zeros = hp_arena_zeroed(chain->arena, in.c, sizeof *zeros, error);
    hp_remap_plan *remap = zeros ? hp_remap_append(chain, out, zeros, error) : NULL;
    if (!remap)
        return false;
    for (int64_t y = in.h; y < out.h; y++)
        remap->index[HP_AXIS_H][y] = HP_OUTSIDE;
    return true;
}

enum { SIZE, MERGE, REPEAT, CHANNELS_LAST, ROWS };
static const hp_option option_table[] = {
    [SIZE] = {"size", "P", "the side of a square patch"},
    [MERGE] = {"merge", "M", "keep each block of M by M patches together"},
    [REPEAT] = {"repeat", "T", "repeat each channel of a patch T times"},
    [CHANNELS_LAST] = {"channels-last", NULL, "a row holds P,P,C, and not C,P,P"},
    [ROWS] = {"rows", "N", "add rows of zeros, up to N"},
    {0},
};

static hp_step build(const hp_step_request *request)
{
    const hp_arg *args = request->args;
    patchify_options *patchify = request->settings;
    hp_patches_plan *patches = &patchify->patches;
    hp_arg_one_of(&args[SIZE], 1, "patchify");
    patches->size = hp_arg_whole(&args[SIZE], 1, HP_MAX_SIDE, 1);
    patches->merge = hp_arg_whole(&args[MERGE], 1, HP_MAX_SIDE, 1);
    patches->repeat = hp_arg_whole(&args[REPEAT], 1, HP_MAX_SIDE, 1);
    patches->channels_last = args[CHANNELS_LAST].text;
    patchify->least_rows = hp_arg_whole(&args[ROWS], 1, HP_MAX_SIDE, 0);
    return (hp_step){plan, patchify, .only_moves = true, .makes_patches = true};
}

const hp_verb hp_patchify_step = {
    .name = "patchify",
    .summary = "cut into square patches, one to a row",
    .usage = "--size P [--merge M] [--rows N] INPUT... -o OUTPUT",
    .example = "halfpix resize --size 224x224 then patchify --size 16 photo.jpg -o patches.npy",
    .options = option_table,
    .makes_tensor = true,
    .only_moves = true,
    .build = build,
    .settings_bytes = sizeof(patchify_options),
};
