/* Holds the CUDA back end against the scalar kernels, on a GPU or on the host shim.
 *
 *     test_gpu [CASES [FIRST_SEED]]
 *
 * It prints TAP, and needs no library that a GPU's host might lack. No usable GPU is a failure. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cuda/gpu.h"
#include "tests/unit/run.h"

enum { DEFAULT_CASES = 60, MOST_REPORTS = 5 };

/* A chain runs whole, as in the program, or else a plan at a time, so that no later plan can hide
 * a fault. Only the shim can run its threads backwards. */
typedef struct {
    const char *name;
    hp_gpu_test_mode mode;
    bool whole, backwards;
} manner;

static const manner manners[] = {
    {"whole chains, buffers reused", {0}, .whole = true},
    {"32-bit indices, backwards", {.exact = true, .most_blocks = 3}, .backwards = true},
    {"64-bit indices", {.exact = true, .wide = true, .most_blocks = 5}},
};
enum { MANNERS = HP_COUNT(manners) };

static hp_gpu *gpu;
static int faults[MANNERS], failures, reported;

/* The input of each plan and the last one's result, with their tallies, from the scalar kernels. */
typedef struct {
    hp_view *views;
    int64_t *tallies;
} expectation;

static const char *run_on_gpu(test_case *test, const expectation *want, int first, int count)
{
    const hp_plan *plans = test->chain.plans + first;
    hp_view got = view_make(&test->pool, plans[count - 1].out);
    int64_t *tallies = pool_alloc(&test->pool, count + 1, sizeof *tallies);
    hp_gpu_work work = {.input.host = plans->kind == HP_PLAN_FILL ? NULL : &want->views[first],
                        .result.host = &got,
                        .plans = plans,
                        .count = count,
                        .tallies = tallies};
    hp_error error;
    require(gpu->run(gpu, &work, &error), &error);
    for (int i = 0; i < count; i++)
        if (tallies[i] != want->tallies[first + i])
            return "the tallies differ";
    return view_gaps_intact(&got) ? views_differ(&got, &want->views[first + count])
                                  : "it wrote between the rows";
}

static void check_case(test_case *test, const char *name, uint64_t seed)
{
    int count = test->chain.count;
    expectation want = {pool_alloc(&test->pool, count + 1, sizeof *want.views),
                        pool_alloc(&test->pool, count + 1, sizeof *want.tallies)};
    want.views[0] = test->input;
    for (int i = 0; i < count; i++)
        want.views[i + 1] = run_plan(&test->pool, &test->chain.plans[i], &hp_kernels_scalar,
                                     &want.views[i], false, &want.tallies[i]);
    for (int m = 0; m < MANNERS; m++) {
        gpu->test_mode = manners[m].mode;
        if (manners[m].backwards)
            setenv("HALFPIX_SHIM_BACKWARDS", "1", true);
        for (int i = 0, step = manners[m].whole ? count : 1; i < count; i += step) {
            const char *fault = run_on_gpu(test, &want, i, step);
            if (fault && faults[m]++ < MOST_REPORTS)
                printf("# %s, seed %" PRIu64 ", from plan %d of kind %d, %s: %s\n", name, seed, i,
                       test->chain.plans[i].kind, manners[m].name, fault);
        }
        unsetenv("HALFPIX_SHIM_BACKWARDS");
    }
    pool_free(&test->pool);
}

static void report(const char *name)
{
    for (int m = 0; m < MANNERS; m++) {
        printf("%s %d - %s: %s\n", faults[m] ? "not ok" : "ok", ++reported, name, manners[m].name);
        failures += faults[m];
        faults[m] = 0;
    }
}

static void end_in_bf16(test_case *test)
{
    case_replan(test);
    case_store(test, HP_BF16, random_one_in(&test->pool.random, 2));
    case_store(test, HP_F32, random_one_in(&test->pool.random, 2));
}

/* Takes the channels for the parts of wider samples, where their number allows it. */
static void keep_type(test_case *test)
{
    int64_t channels = test->start.tensor.shape.c;
    test->start.keeps_type = channels % 2 == 0;
    test->start.kept = channels % 4 ? HP_I32 : HP_I64;
    case_replan(test);
}

static void colour_background(test_case *test)
{
    for (const hp_plan *plan = test->chain.plans; plan < test->chain.plans + test->chain.count;
         plan++)
        if (plan->kind == HP_PLAN_POINT)
            for (int64_t c = 0; c < plan->out.shape.c; c++)
                plan->point.per_channel[c] *= (float)random_real(&test->pool.random, 0, 1);
}

/* Options that no family draws, each as a change to the cases of one. */
static const struct {
    const char *name;
    test_family family;
    void (*change)(test_case *test);
} variations[] = {
    {"convert-bf16", FAMILY_CROP, end_in_bf16},
    {"patchify --keep-type", FAMILY_PATCHIFY, keep_type},
    {"--background", FAMILY_FLATTEN, colour_background},
};

static void check_random_cases(const char *name, test_family family, void (*change)(test_case *),
                               uint64_t first_seed, uint64_t count)
{
    for (uint64_t seed = first_seed; seed < first_seed + count; seed++) {
        test_case test;
        case_draw(&test, family, seed, SAMPLES_WILD);
        if (change)
            change(&test);
        check_case(&test, name, seed);
    }
    report(name);
}

/* Colour images have kernels for each pair of types, and in each a path for windows that start at
 * a whole vector and one for the rest. Every width leaves another part of the last vector empty. */
static void check_colour_layouts(void)
{
    static const hp_type types[][2] = {
        {HP_U8, HP_U8}, {HP_F32, HP_F32}, {HP_F16, HP_F16}, {HP_F32, HP_U8}, {HP_F16, HP_U8}};
    for (int i = 0; i < HP_COUNT(types); i++) {
        for (int64_t seed = 0; seed < 32; seed++) {
            int64_t channels = 3 + seed % 2, left = seed / 2 % 2 ? 8 : 3, width = 9 + seed / 4;
            hp_chain start = {.tensor = {{2, channels, 2, 4, left + width}, types[i][0], true},
                              .dtype = types[i][0] == HP_F16 ? HP_F16 : HP_F32,
                              .labels = true};
            hp_crop_options crop = {.size = {width, 3}, .at = {left, 1}, .placed = true};
            test_case test;
            case_begin(&test, start, seed);
            case_add(&test, (test_step){FAMILY_CROP, .crop = crop});
            case_store(&test, types[i][1], true);
            check_case(&test, hp_type_name(types[i][0]), seed);
        }
    }
    report("layouts of colour images");
}

#define RESIZE(w, h, filter)                                                                       \
    {                                                                                              \
        FAMILY_RESIZE, .resize = {.size = {w, h}, .mode = HP_RESIZE_##filter, .antialias = true }  \
    }
#define PAD(amount)                                                                                \
    {                                                                                              \
        FAMILY_PAD, .pad = {.before = {amount, 1}, .after = {3, 2}, .border = HP_BORDER_REFLECT }  \
    }
#define ROTATE(count)                                                                              \
    {                                                                                              \
        FAMILY_WARP, .warp = {.source = HP_WARP_ROTATE, .numbers = {25}, .taps = (count) }         \
    }

/* What random cases are too small to reach. */
static const struct {
    const char *name;
    hp_shape shape;
    test_step step;
} large_cases[] = {
    {"a shrink of many tiles", {1, 2, 1, 61, 1700}, RESIZE(555, 19, BICUBIC)},
    {"a shrink with the most taps that fuse", {1, 1, 1, 192, 1280}, RESIZE(20, 3, AREA)},
    {"a shrink with one tap more", {1, 1, 1, 195, 1300}, RESIZE(20, 3, AREA)},
    {"a shrink with the most taps for vectors", {1, 1, 1, 512, 768}, RESIZE(3, 2, AREA)},
    {"a shrink with one tap more than that", {1, 1, 1, 514, 771}, RESIZE(3, 2, AREA)},
    {"a shrink with thousands of taps", {1, 2, 1, 3, 20000}, RESIZE(3, 2, BICUBIC)},
    {"a shrink by 8, with scattered columns", {1, 1, 1, 88, 2400}, RESIZE(300, 11, BILINEAR)},
    {"a shrink by 32, with the most scattered", {1, 1, 1, 96, 2400}, RESIZE(75, 3, AREA)},
    {"samples too far apart for a tile",
     {1, 1, 1, 90, 4000},
     {FAMILY_RESIZE, .resize = {.size = {16, 2}, .mode = HP_RESIZE_BILINEAR}}},
    {"a shrink to one pixel", {1, 1, 1, 700, 300}, RESIZE(1, 1, LANCZOS)},
    {"a growth of many tiles", {2, 1, 1, 45, 290}, RESIZE(650, 99, LANCZOS)},
    {"a linear growth of many tiles", {1, 1, 1, 30, 200}, RESIZE(601, 91, BILINEAR)},
    {"a cubic growth of many tiles", {1, 1, 1, 40, 270}, RESIZE(540, 80, BICUBIC)},
    {"a slight growth, with the tallest tiles", {1, 1, 1, 98, 700}, RESIZE(130, 99, LANCZOS)},
    {"a growth after a strong shrink", {1, 2, 1, 9, 2000}, RESIZE(11, 70, BICUBIC)},
    {"a tensor of several stages", {1, 3, 1, 410, 1001}, PAD(8)},
    {"over 65,535 rows", {1, 1, 1, 70000, 2}, PAD(1)},
    {"over 65,535 channels", {1, 66000, 1, 1, 2}, ROTATE(2)},
    {"a batch that shares positions", {9, 2, 1, 21, 70}, ROTATE(4)},
    {"a transposition of many tiles", {1, 2, 1, 150, 77}, {FAMILY_ORIENT, .orientation = 7}},
};

static void check_large_cases(void)
{
    for (int i = 0; i < HP_COUNT(large_cases); i++) {
        for (hp_type type = HP_F32; type <= HP_F16; type++) {
            test_case test;
            case_begin(&test, (hp_chain){.tensor = {large_cases[i].shape, type}, .dtype = type}, i);
            case_add(&test, large_cases[i].step);
            check_case(&test, large_cases[i].name, type);
        }
        report(large_cases[i].name);
    }
}

int main(int argc, char **argv)
{
    uint64_t cases = argc > 1 ? strtoull(argv[1], NULL, 10) : DEFAULT_CASES;
    uint64_t first = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    require(cases > 0 && argc <= 3, &(hp_error){.text = "usage: test_gpu [CASES [FIRST_SEED]]"});
    setvbuf(stdout, NULL, _IOLBF, 0);
    hp_error error;
    gpu = hp_gpu_open(0, &error);
    require(gpu, &error);

    int groups = FAMILIES + HP_COUNT(variations) + 1 + HP_COUNT(large_cases);
    printf("1..%d\n# on %s\n", groups * MANNERS, gpu->description);
    for (test_family family = 0; family < FAMILIES; family++)
        check_random_cases(family_names[family], family, NULL, first, cases);
    for (int i = 0; i < HP_COUNT(variations); i++)
        check_random_cases(variations[i].name, variations[i].family, variations[i].change, first,
                           cases);
    check_colour_layouts();
    check_large_cases();
    gpu->close(gpu);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
