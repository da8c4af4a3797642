/* Holds every kernel table that this processor runs against the scalar one, plan by plan.
 *
 *     test_kernels [CASES [FIRST_SEED [TABLE [BASELINE]]]]
 *
 * It prints TAP itself and links only lib/core, lib/plan and lib/cpu, so that it cross-compiles
 * with no other library. The digests of the results are the same on every machine. With TABLE, only
 * that one is checked, against BASELINE if given, and it is a failure if the processor lacks
 * either. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpu/join.h"
#include "run.h"

enum { DEFAULT_CASES = 400, MOST_REPORTS = 5 };

static const hp_kernels *tables[HP_MAX_KERNEL_TABLES];
static int table_count;
static const hp_kernels *baseline = &hp_kernels_scalar;

typedef struct {
    test_family family;
    uint64_t seed, digest;
    int faults[HP_MAX_KERNEL_TABLES];
} outcome;

static const char *name_of(test_family family)
{
    return family == FAMILIES ? "bytes" : family_names[family];
}

/* The baseline itself takes part too, since the bands and the layout of the output differ. */
static void check_plan(test_case *test, const hp_plan *plan, const hp_view *in, const hp_view *want,
                       int64_t wanted_tally, outcome *result)
{
    for (int t = 0; t < table_count; t++) {
        int64_t tally = 0;
        hp_view got = run_plan(&test->pool, plan, tables[t], in, true, &tally);
        const char *fault = !view_gaps_intact(&got) ? "it wrote between the rows"
                            : tally != wanted_tally ? "the tallies differ"
                                                    : views_differ(&got, want);
        if (fault && result->faults[t]++ < MOST_REPORTS)
            printf("# %s, seed %" PRIu64 ", a plan of kind %d on %s: %s\n", name_of(result->family),
                   result->seed, plan->kind, tables[t]->name, fault);
    }
}

/* Checks each of the first few plans, and then those joined. Returns how many that was, and sets
 * `view` from their input to their result. */
static int check_plans(test_case *test, hp_plan *plans, int count, hp_view *view, outcome *result)
{
    hp_error error;
    hp_plan joined;
    int taken = hp_cpu_join(&joined, plans, count, false, &test->pool.arena, &error);
    require(taken > 0, &error);
    const hp_view in = *view;
    int64_t total = 0;
    for (int i = 0; i < taken; i++) {
        int64_t tally = 0;
        hp_view want = run_plan(&test->pool, &plans[i], baseline, view, false, &tally);
        check_plan(test, &plans[i], view, &want, tally, result);
        *view = want;
        total += tally;
    }
    /* Later plans have left that to it. */
    bool rounds =
        view->tensor.type != joined.out.type || view->tensor.interleaved != joined.out.interleaved;
    if (rounds) {
        hp_plan rounding = {HP_PLAN_CONVERT, view->tensor, joined.out,
                            .convert = {.in_range = 255, .out_range = 255}};
        *view = run_plan(&test->pool, &rounding, baseline, view, false, &total);
    }
    if (taken > 1 || rounds)
        check_plan(test, &joined, &in, view, total, result);
    result->digest += (uint64_t)total;
    return taken;
}

typedef enum { NOISE, FLAT, TIES, TIES_LATER, EDGES, STRIPES, PICTURES } picture_kind;

/* A checkerboard of neighbouring levels shrinks to the middle between them. Black and white rows
 * add the errors of rounded weights up, instead of cancelling them. */
static void draw_picture(test_random *random, const hp_view *view)
{
    const picture_kind kind = random_int(random, 0, PICTURES - 1);
    const int level = random_int(random, 0, 254), block = random_int(random, 1, 12);
    const uint64_t stripes = random_bits(random);
    FOR_EACH_PLACE (at, view->tensor.shape) {
        int value = random_int(random, 0, 255);
        if (kind == FLAT)
            value = level + (int)at.c % 2;
        else if (kind == TIES || (kind == TIES_LATER && 2 * at.x > view->tensor.shape.w))
            value = level + (int)(at.x + at.y) % 2;
        else if (kind == EDGES)
            value = (int)(at.x / block + at.y / block + at.c) % 2 * 255;
        else if (kind == STRIPES)
            value = stripes >> at.y % 64 & 1 ? 255 - value / 16 : value / 16;
        view_set(view, at, value);
    }
}

/* A resize from bytes to bytes, of a picture that is large enough for the integer kernels. */
static void draw_bytes(test_case *test, uint64_t seed)
{
    static const int channels[] = {1, 2, 3, 3, 3, 4};
    static const hp_resize_mode modes[] = {HP_RESIZE_BILINEAR, HP_RESIZE_BICUBIC, HP_RESIZE_LANCZOS,
                                           HP_RESIZE_AREA};
    static const hp_arithmetic others[] = {HP_LIKE_PILLOW, HP_LIKE_TORCHVISION, HP_LIKE_OPENCV};
    test_random seeded = {seed}, *random = &test->pool.random;
    hp_shape shape = {1, 1, 1, 1, 1};
    shape.c = RANDOM_PICK(&seeded, channels);
    shape.w = random_int(&seeded, 128, 600) / shape.c + 1;
    shape.h = random_int(&seeded, 20, 120);
    const bool interleaved = shape.c > 1 && !random_one_in(&seeded, 3);
    case_begin(test, (hp_chain){.tensor = {shape, HP_U8, interleaved}, .rank = 3, .dtype = HP_F32},
               seed);
    draw_picture(random, &test->input);
    hp_resize_options resize = {.rule = HP_SIZE_GIVEN, .antialias = true};
    resize.arithmetic = random_one_in(random, 3) ? RANDOM_PICK(random, others) : HP_LIKE_PYTORCH;
    resize.mode = modes[random_int(random, 0, resize.arithmetic == HP_LIKE_PYTORCH ? 3 : 2)];
    if (resize.arithmetic == HP_LIKE_OPENCV)
        resize = (hp_resize_options){
            .rule = HP_SIZE_GIVEN, .mode = HP_RESIZE_BILINEAR, .arithmetic = HP_LIKE_OPENCV};
    const double step = random_real(random, 0.8, random_one_in(random, 4) ? 20 : 6);
    resize.size[HP_AXIS_W] = (int64_t)((double)shape.w / step) + 1;
    resize.size[HP_AXIS_H] =
        random_one_in(random, 16) ? shape.h : (int64_t)((double)shape.h / step) + 1;
    case_add(test, (test_step){FAMILY_RESIZE, .resize = resize});
    case_store(test, HP_U8, !random_one_in(random, 3));
}

/* The family after the last is that of draw_bytes. */
static void check_case(outcome *result)
{
    test_case test;
    if (result->family == FAMILIES)
        draw_bytes(&test, result->seed);
    else
        case_draw(&test, result->family, result->seed, SAMPLES_WILD);
    hp_view view = test.input;
    for (int i = 0; i < test.chain.count;)
        i += check_plans(&test, test.chain.plans + i, test.chain.count - i, &view, result);
    result->digest = view_digest(&view, result->digest);
    pool_free(&test.pool);
}

/* No plan runs this kernel: the JPEG reader's stage does. Returns how many cases differ. */
static int check_ycbcr(const hp_kernels *table, uint64_t first, uint64_t cases)
{
    enum { WIDTH = 200 };
    int faults = 0;
    for (uint64_t seed = first; seed < first + cases; seed++) {
        test_random random = {seed};
        uint8_t in[5][WIDTH + HP_YCBCR_PADDING], out[2][3][WIDTH] = {0};
        int16_t scratch[2 * (WIDTH + 2 * HP_YCBCR_PADDING)] = {0};
        for (int i = 0; i < HP_COUNT(in); i++)
            for (int x = 0; x < HP_COUNT(in[0]); x++)
                in[i][x] = (uint8_t)random_bits(&random);
        int kind = random_int(&random, 0, 7);
        hp_ycbcr_row row = {.luma = in[0],
                            .near = {in[1], in[2]},
                            .far = {in[3], in[4]},
                            .across = 1 + kind % 2,
                            .down = 1 + kind / 2 % 2,
                            .interpolated = true,
                            .lower = kind / 4};
        row.chroma_count = WIDTH / row.across;
        hp_range columns = {random_int(&random, 0, WIDTH - 1)};
        columns.end = random_int(&random, columns.first + 1, WIDTH);
        for (int i = 0; i < 2; i++) {
            for (int c = 0; c < 3; c++)
                row.rgb[c] = out[i][c];
            (i ? table : baseline)->ycbcr_to_rgb(&row, columns, scratch);
        }
        faults += memcmp(out[0], out[1], sizeof out[0]) != 0;
    }
    return faults;
}

static const hp_kernels *find_table(const char *name)
{
    int t = 0;
    while (t < table_count && strcmp(tables[t]->name, name) != 0)
        t++;
    require(t < table_count, &(hp_error){.text = "this processor does not run that table"});
    return tables[t];
}

int main(int argc, char **argv)
{
    uint64_t cases = argc > 1 ? strtoull(argv[1], NULL, 10) : DEFAULT_CASES;
    uint64_t first = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    table_count = hp_kernels_usable(tables);
    require(cases > 0 && argc <= 5,
            &(hp_error){.text = "usage: test_kernels [CASES [FIRST_SEED [TABLE [BASELINE]]]]"});
    if (argc > 4)
        baseline = find_table(argv[4]);
    if (argc > 3) {
        tables[0] = find_table(argv[3]);
        table_count = 1;
    }

    printf("1..%d\n", (FAMILIES + 2) * table_count);
    int number = 0, faults = 0;
    for (test_family family = 0; family <= FAMILIES; family++) {
        outcome result = {.family = family};
        for (result.seed = first; result.seed < first + cases; result.seed++)
            check_case(&result);
        for (int t = 0; t < table_count; t++) {
            printf("%s %d - %s on %s\n", result.faults[t] ? "not ok" : "ok", ++number,
                   name_of(family), tables[t]->name);
            faults += result.faults[t];
        }
        printf("# digest of %s: %016" PRIx64 "\n", name_of(family), result.digest);
    }
    for (int t = 0; t < table_count; t++) {
        int wrong = check_ycbcr(tables[t], first, cases);
        printf("%s %d - YCbCr on %s\n", wrong ? "not ok" : "ok", ++number, tables[t]->name);
        faults += wrong;
    }
    return faults ? EXIT_FAILURE : EXIT_SUCCESS;
}
