/* The band pipeline gives the bits and warnings of whole tensors, at any band height and thread
 * count. */
#include <string.h>

#include "checks.h"
#include "cpu/resize/vertical_first.h"
#include "cpu/tiles/stitch_canvas.h"
#include "pipeline/engine.h"
#include "pipeline/stages.h"

static void copy_rows(const hp_view *from, const hp_view *to, hp_range rows)
{
    for (int64_t plane = 0; plane < hp_tensor_planes(&from->tensor); plane++)
        for (int64_t row = rows.first; row < rows.end; row++)
            memcpy(hp_view_row(to, plane, row), hp_view_row(from, plane, row),
                   hp_tensor_row_bytes(&from->tensor));
}

static bool read_rows(void *whole, const hp_work *work, hp_error *error)
{
    (void)error;
    copy_rows(whole, &work->out, work->makes);
    return true;
}

static bool write_rows(void *whole, const hp_work *work, hp_error *error)
{
    (void)error;
    copy_rows(&work->in, whole, work->needs);
    return true;
}

/* Stands in for a codec, so that the plans' rows pass through rings. */
static hp_stage *add_codec(hp_pipeline *pipeline, test_random *random, hp_view *whole)
{
    hp_error error;
    hp_shape shape = whole->tensor.shape;
    int64_t height = random_int(random, 1, random_one_in(random, 3) ? 3 * shape.h : 8);
    hp_stage *stage = hp_pipeline_add_bands(pipeline, shape, height, &error);
    require(stage != NULL, &error);
    stage->run = stage->before ? write_rows : read_rows;
    stage->state = whole;
    stage->ordered = random_one_in(random, 2);
    if (!stage->before)
        stage->out.tensor = whole->tensor;
    return stage;
}

static hp_view run_in_bands(test_case *test, bool streamed, hp_warnings *warnings)
{
    static const int64_t band_bytes[] = {1, 1, 300, 2000, 20000, 0};
    static const int thread_counts[] = {1, 1, 2, 3, 7};
    test_random *random = &test->pool.random;
    hp_engine engine = {.kernels = fastest_kernels(),
                        .threads = RANDOM_PICK(random, thread_counts)};
    engine.band_bytes = RANDOM_PICK(random, band_bytes);
    static hp_pool threads;
    hp_pipeline pipeline = {.arena = &test->pool.arena,
                            .pool = &threads,
                            .threads = engine.threads,
                            .band_bytes = engine.band_bytes};
    hp_view out = view_make(&test->pool, test->chain.tensor);
    hp_error error;

    bool reads = test->steps[0].family != FAMILY_FILL, to_whole = random_one_in(random, 2);
    if (reads && streamed)
        add_codec(&pipeline, random, &test->input);
    else if (reads)
        require(hp_stages_add_tensor(&pipeline, &test->input, &error), &error);
    to_whole &= test->chain.count > 0;
    require(hp_engine_add_plans(&engine, &pipeline, test->chain.plans, test->chain.count,
                                to_whole ? &out : NULL, &error),
            &error);
    if (!to_whole)
        add_codec(&pipeline, random, &out);
    require(hp_pipeline_run(&pipeline, warnings, &error), &error);
    return out;
}

static void check_bands(test_case *test, uint64_t seed)
{
    hp_warnings of_planning = test->warnings;
    hp_view want = run_case(test, fastest_kernels());
    for (int attempt = 0; attempt < 3; attempt++) {
        hp_warnings warnings = of_planning;
        hp_view got = run_in_bands(test, attempt > 0, &warnings);
        check_same(&got, &want, "in bands", seed);
        assert_true(view_gaps_intact(&got));
        assert_int_equal(warnings.count, test->warnings.count);
        for (int i = 0; i < warnings.count; i++)
            assert_string_equal(warnings.text[i], test->warnings.text[i]);
    }
    pool_free(&test->pool);
}

TEST(single_steps)
{
    for (uint64_t seed = 0; seed < case_count(400); seed++) {
        test_case test;
        case_draw(&test, seed % FAMILY_CHAIN, seed, SAMPLES_WILD);
        check_bands(&test, seed);
    }
}

TEST(chains)
{
    for (uint64_t seed = 0; seed < case_count(400); seed++) {
        test_case test;
        case_draw(&test, FAMILY_CHAIN, seed, SAMPLES_WILD);
        check_bands(&test, seed);
    }
}

/* The CPU joins such steps with the conversions before and after them. */
TEST(pictures_of_interleaved_bytes)
{
    static const test_family families[] = {FAMILY_RESIZE, FAMILY_RESIZE, FAMILY_SHRINK,
                                           FAMILY_EXACT, FAMILY_WARP};
    for (uint64_t seed = 0; seed < case_count(300); seed++) {
        test_random random = {seed};
        hp_shape shape = {random_int(&random, 1, 2), random_int(&random, 2, 4), 1};
        shape.w = random_int(&random, 1, seed % 8 ? 200 : 3000);
        shape.h = random_int(&random, 1, shape.w > 200 ? 12 : 120);
        test_case test;
        case_begin(&test, (hp_chain){.tensor = {shape, HP_U8, true}, .dtype = HP_F32}, seed);
        case_add(&test, step_draw(&test, RANDOM_PICK(&random, families)));
        if (random_one_in(&random, 3))
            case_add(&test, step_draw(&test, FAMILY_CROP));
        case_store(&test, seed % 4 ? HP_U8 : HP_F32, random_one_in(&random, 2));
        check_bands(&test, seed);
    }
}

static bool has_strong_shrink(const hp_chain *chain)
{
    bool found = false;
    for (int i = 0; i < chain->count; i++)
        found |= hp_cpu_is_strong_shrink(&chain->plans[i]);
    return found;
}

TEST(strong_shrinks_that_accumulate_their_rows)
{
    for (uint64_t seed = 0, found = 0; found < case_count(100); seed++) {
        assert_true(seed < case_count(1000));
        test_case test;
        case_draw(&test, FAMILY_SHRINK, seed, SAMPLES_WILD);
        case_replan(&test);
        if (seed % 2)
            case_add(&test, step_draw(&test, seed % 3 ? FAMILY_CROP : FAMILY_PAD));
        if (has_strong_shrink(&test.chain)) {
            found++;
            check_bands(&test, seed);
        } else {
            pool_free(&test.pool);
        }
    }
}

TEST(stitches_on_a_canvas)
{
    for (uint64_t seed = 0, found = 0; found < case_count(60); seed++) {
        assert_true(seed < case_count(1000));
        test_case test;
        case_draw(&test, FAMILY_STITCH, seed, SAMPLES_WILD);
        case_replan(&test);
        if (test.chain.count && hp_cpu_canvas_is_smaller(&test.chain.plans[test.chain.count - 1])) {
            found++;
            if (seed % 2)
                case_add(&test, step_draw(&test, seed % 3 ? FAMILY_CROP : FAMILY_TILE));
            check_bands(&test, seed);
        } else {
            pool_free(&test.pool);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_steps),
        cmocka_unit_test(chains),
        cmocka_unit_test(pictures_of_interleaved_bytes),
        cmocka_unit_test(strong_shrinks_that_accumulate_their_rows),
        cmocka_unit_test(stitches_on_a_canvas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
