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
    hp_gpu_strain strain;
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
    int64_t *tallies = pool_alloc(&test->pool, count, sizeof *tallies);
    hp_error error;
    hp_gpu_queue *queue = gpu->take(gpu, &error);
    require(
        queue && (plans->kind == HP_PLAN_FILL || gpu->upload(queue, &want->views[first], &error)) &&
            gpu->run(queue, plans, count, tallies, &error) && gpu->download(queue, &got, &error),
        &error);
    gpu->give_back(queue);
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
        gpu->strain = manners[m].strain;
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

    printf("1..%d\n# on %s\n", (FAMILIES + HP_COUNT(large_cases)) * MANNERS, gpu->description);
    for (test_family family = 0; family < FAMILIES; family++) {
        for (uint64_t seed = first; seed < first + cases; seed++) {
            test_case test;
            case_draw(&test, family, seed, SAMPLES_WILD);
            check_case(&test, family_names[family], seed);
        }
        report(family_names[family]);
    }
    check_large_cases();
    gpu->close(gpu);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
