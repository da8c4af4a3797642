#include "cases.h"

#include <math.h>

#include "plan/blending.h"
#include "plan/orient.h"

const char *const family_names[FAMILIES] = {
    "pad",      "resize",    "shrink",  "field",    "exact",  "warp",    "crop",
    "flip",     "normalize", "combine", "tile",     "stitch", "convert", "orient",
    "channels", "fill",      "flatten", "patchify", "chain",
};

static void draw_samples(test_case *test)
{
    static const double scales[] = {1, 1, 1, 255, 1e-3, 0x1p-16, 1e-39, 0};
    static const int rarities[] = {20, 400, 100000};
    test_random *random = &test->pool.random;
    const hp_tensor *tensor = &test->input.tensor;
    bool wild = test->samples == SAMPLES_WILD;
    double high = scales[random_int(random, 0, wild ? 7 : 4)];
    double low = random_one_in(random, 2) && (wild || !test->start.description.alpha) ? -high : 0;
    int rarity = RANDOM_PICK(random, rarities);
    if (hp_type_is_levels(tensor->type))
        low = 0, high = hp_type_max(tensor->type);
    if (!wild && test->start.unscaled && test->start.dtype == HP_F16)
        high = fmin(high, 65504); /* a higher level would load as infinity */
    /* Jumps between the extremes overshoot the most, and make pixels that are wholly clear. */
    int extremes = random_one_in(random, 4) ? 1 : 30;
    FOR_EACH_PLACE (at, tensor->shape) {
        double value = random_real(random, low, high);
        if (random_one_in(random, extremes))
            value = random_one_in(random, 2) ? low : high;
        if (wild && !hp_type_is_levels(tensor->type) && random_one_in(random, rarity))
            value = wild_draw(random);
        view_set(&test->input, at, value);
    }
}

static void plan_loading(test_case *test)
{
    hp_error error;
    hp_type stored = test->start.tensor.type;
    test->chain = test->start;
    test->step_count = 0;
    require(hp_chain_convert(&test->chain, hp_type_is_levels(stored) ? stored : test->start.dtype,
                             false, &error),
            &error);
}

void case_begin_on(test_case *test, hp_chain start, const hp_view *input)
{
    *test = (test_case){.input = *input, .start = start};
    hp_shape shape = input->tensor.shape;
    test->start.tensor = input->tensor;
    if (start.rank == 0)
        test->start.rank = shape.d > 1 ? 5 : shape.n > 1 ? 4 : 3;
    test->start.plans = NULL;
    test->start.count = test->start.room = 0;
    test->start.max_pixels = HP_DEFAULT_MAX_PIXELS;
    test->start.warnings = &test->warnings;
    test->start.arena = &test->pool.arena;
    plan_loading(test);
}

static void begin_drawn(test_case *test, hp_chain start, test_random random, test_samples samples)
{
    case_begin_on(test, start, &(hp_view){.tensor = start.tensor});
    test->pool.random = random;
    test->samples = samples;
    test->input = view_make(&test->pool, start.tensor);
    draw_samples(test);
}

void case_begin(test_case *test, hp_chain start, uint64_t seed)
{
    begin_drawn(test, start, (test_random){seed}, SAMPLES_FINITE);
}

static bool plan_step(hp_chain *chain, const test_step *step, hp_error *error)
{
    switch (step->family) {
    case FAMILY_PAD:
        return hp_pad_plan_step(chain, &step->pad, error);
    case FAMILY_WARP:
        return hp_warp_plan_step(chain, &step->warp, error);
    case FAMILY_CROP:
        return hp_crop_plan_step(chain, &step->crop, error);
    case FAMILY_FLIP:
        return hp_flip_plan_step(chain, &step->flip, error);
    case FAMILY_PATCHIFY:
        return hp_patchify_plan_step(chain, &step->patches, error);
    case FAMILY_TILE:
        return hp_tile_plan_step(chain, &step->tile, error);
    case FAMILY_STITCH:
        return hp_stitch_plan_step(chain, &step->stitch, error);
    case FAMILY_NORMALIZE:
        return hp_normalize_plan_step(chain, &step->normalize, error);
    case FAMILY_COMBINE:
        return hp_combine_plan_step(chain, &step->combine, error);
    case FAMILY_CONVERT:
        return hp_convert_plan_step(chain, &step->convert, error);
    case FAMILY_ORIENT:
        return hp_orient_plan(chain, step->orientation, error);
    case FAMILY_CHANNELS:
        return hp_channels_plan(chain, step->channels, error);
    case FAMILY_FILL:
        return hp_fill_plan_step(chain, &step->fill, error);
    case FAMILY_FLATTEN: {
        double white = chain->unscaled ? 255 : 1;
        return hp_blending_flatten(chain, (hp_values){&white, 1}, (float)white, error);
    }
    default:
        return hp_resize_plan_step(chain, &step->resize, error);
    }
}

void case_add(test_case *test, test_step step)
{
    hp_error error;
    test->steps[test->step_count] = step;
    require(plan_step(&test->chain, &test->steps[test->step_count++], &error), &error);
}

void case_store(test_case *test, hp_type type, bool interleaved)
{
    hp_error error;
    require(hp_chain_store(&test->chain, type, interleaved, &error), &error);
}

void case_replan(test_case *test)
{
    int count = test->step_count;
    plan_loading(test);
    for (int i = 0; i < count; i++)
        case_add(test, test->steps[i]);
    case_store(test, test->chain.dtype, false);
}

static hp_shape draw_shape(test_random *random, test_family family, int rank)
{
    hp_shape shape = {1, 1, 1, 1, 1};
    bool many = family != FAMILY_CHANNELS && family != FAMILY_SHRINK && random_one_in(random, 10);
    if (rank >= 3)
        shape.c = random_int(random, family == FAMILY_FLATTEN ? 2 : 1, many ? 36 : 4);
    if (rank >= 4)
        shape.n = random_int(random, 1, 3);
    if (rank == 5)
        shape.d = random_int(random, 1, !many && random_one_in(random, 5) ? 40 : 5);
    sides_draw(random, &shape);
    if (family == FAMILY_PATCHIFY) {
        int64_t block = random_int(random, 1, many ? 6 : 28);
        shape.w = hp_round_up(hp_min(shape.w, 100), block);
        shape.h = hp_round_up(shape.h, block);
    }
    if (family == FAMILY_STITCH) {
        shape.n = random_int(random, 1, 5) * random_int(random, 1, many ? 1 : 6);
        sides_draw(random, &shape);
    }
    if (family == FAMILY_SHRINK) {
        bool tall = !random_one_in(random, 3);
        int64_t length = random_int(random, 100, rank == 5 ? 200 : 900);
        int64_t breadth = random_int(random, 1, rank == 5 ? 3 : 24);
        shape.w = tall ? breadth : 3 * length;
        shape.h = tall ? length : hp_div_up(breadth, 4);
    }
    return shape;
}

static hp_chain draw_start(test_random *random, test_family family)
{
    static const hp_type types[] = {HP_F32, HP_F32, HP_F16, HP_U8, HP_U8, HP_U16};
    static const int ranks[] = {2, 3, 3, 3, 4, 5};
    hp_chain start = {0};
    do
        start.rank = RANDOM_PICK(random, ranks);
    while (((family == FAMILY_EXACT || family == FAMILY_PATCHIFY) && start.rank == 5) ||
           (family == FAMILY_FLATTEN && start.rank == 2) ||
           (family == FAMILY_STITCH && start.rank < 4));
    hp_shape shape = start.tensor.shape = draw_shape(random, family, start.rank);
    start.tensor.type = RANDOM_PICK(random, types);
    start.tensor.interleaved = shape.c > 1 && random_one_in(random, 3);
    bool half = start.tensor.type == HP_F16;
    start.dtype = half != random_one_in(random, 4) ? HP_F16 : HP_F32;
    start.unscaled = random_one_in(random, 8);
    start.channels_last = start.tensor.interleaved && random_one_in(random, 2);
    start.description.alpha = family == FAMILY_FLATTEN ||
                              (family != FAMILY_EXACT && family != FAMILY_FIELD &&
                               start.rank == 3 && shape.c % 2 == 0 && random_one_in(random, 2));
    start.straight_alpha = random_one_in(random, 4);
    start.labels = start.unscaled;
    if (family == FAMILY_FILL)
        start.tensor = (hp_tensor){shape, start.dtype};
    return start;
}

/* What may come next in a chain. Crops are frequent, since they move back through the plans. */
static test_family draw_follower(test_case *test)
{
    test_random *random = &test->pool.random;
    test_family family =
        random_one_in(random, 4) ? FAMILY_CROP : random_int(random, FAMILY_PAD, FAMILY_CONVERT);
    if (test->steps[test->step_count - 1].family == FAMILY_TILE && random_one_in(random, 3))
        return FAMILY_STITCH;
    bool inexact = test->chain.description.alpha || test->chain.rank == 5;
    return (family == FAMILY_EXACT || family == FAMILY_FIELD) && inexact ? FAMILY_RESIZE : family;
}

void case_draw(test_case *test, test_family family, uint64_t seed, test_samples samples)
{
    test_random seeded = {seed * FAMILIES + family}, *random = &test->pool.random;
    bool chain = family == FAMILY_CHAIN;
    if (chain)
        family = random_int(&seeded, FAMILY_PAD, FAMILY_FILL);
    hp_chain start = draw_start(&seeded, family);
    begin_drawn(test, start, seeded, samples);
    case_add(test, step_draw(test, family));
    for (int more = chain ? random_int(random, 1, CASE_MAX_STEPS - 1) : 0; more > 0; more--)
        case_add(test, step_draw(test, draw_follower(test)));
    if (chain && test->step_count < CASE_MAX_STEPS && start.rank < 5 && random_one_in(random, 8))
        case_add(test, step_draw(test, FAMILY_PATCHIFY));

    hp_type type = test->chain.dtype;
    if (random_one_in(random, 3))
        type = random_int(random, HP_U8, HP_U16);
    case_store(test, type, random_one_in(random, 3));
}
