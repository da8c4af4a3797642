/* The planner's shortcuts change no bit. It keeps integers as integers, loads fp16 directly, and
 * moves crops back into earlier plans. */
#include "checks.h"
#include "reference.h"

/* The values that a case's input stands for, in a planar tensor of `type`. */
static hp_view load(test_case *test, hp_type type)
{
    ref_tensor values = ref_load(test);
    hp_view view = view_make(&test->pool, (hp_tensor){values.shape, type});
    FOR_EACH_PLACE (at, values.shape)
        view_set(&view, at, ref_at(&values, at)->value);
    return view;
}

/* Runs each step of a case as a case of its own, on the float result of the one before. */
static hp_view run_as_pipe(test_case *test, test_case links[CASE_MAX_STEPS])
{
    hp_chain state = test->start;
    /* --channels belongs to loading, and works on the integers. */
    hp_view view = test->steps[0].family == FAMILY_CHANNELS ? test->input : load(test, state.dtype);
    for (int i = 0; i < test->step_count; i++) {
        case_begin_on(&links[i], state, &view);
        case_add(&links[i], test->steps[i]);
        view = finish_case(&links[i]);
        state = links[i].chain;
    }
    return view;
}

static void check_against_pipe(test_case *test, uint64_t seed)
{
    test_case links[CASE_MAX_STEPS], storing;
    hp_view piped = run_as_pipe(test, links), chained = run_case(test, fastest_kernels());
    case_begin_on(&storing, links[test->step_count - 1].chain, &piped);
    case_store(&storing, chained.tensor.type, chained.tensor.interleaved);
    hp_view stored = run_case(&storing, fastest_kernels());
    check_same(&chained, &stored, "a chain and its pipe", seed);
    pool_free(&storing.pool);
    for (int i = 0; i < test->step_count; i++)
        pool_free(&links[i].pool);
    pool_free(&test->pool);
}

TEST(a_chain_equals_its_pipe)
{
    for (uint64_t seed = 0; seed < case_count(2500); seed++) {
        test_case test;
        case_draw(&test, FAMILY_CHAIN, seed, SAMPLES_WILD);
        check_against_pipe(&test, seed);
    }
}

TEST(a_crop_moved_back_equals_cropping_afterwards)
{
    for (uint64_t seed = 0; seed < case_count(2500); seed++) {
        test_case test;
        case_draw(&test, seed % (FAMILY_FILL + 1), seed, SAMPLES_WILD);
        case_replan(&test);
        for (int crops = 1 + (seed % 5 == 0); crops > 0; crops--)
            case_add(&test, step_draw(&test, FAMILY_CROP));
        case_store(&test, test.chain.dtype, false);
        check_against_pipe(&test, seed);
    }
}

TEST(a_crop_limits_what_a_resize_reads)
{
    test_case test;
    case_begin(&test, (hp_chain){.tensor = {{1, 3, 1, 200, 400}, HP_U8, true}}, 0);
    case_add(&test,
             (test_step){FAMILY_RESIZE, .resize = {.size = {200, 100}, .mode = HP_RESIZE_AREA}});
    case_add(&test, (test_step){FAMILY_CROP, .crop = {{10, 20}, {30, 40}, true}});
    const hp_plan *first = &test.chain.plans[0];
    hp_range rows = hp_plan_needs(first, (hp_range){0, first->out.shape.h});
    assert_int_equal(rows.first, 80);
    assert_int_equal(rows.end, 120);
    assert_int_equal(first->out.shape.w, 20);
    check_against_pipe(&test, 0);
}

TEST(fp16_is_the_fp32_result_rounded_once)
{
    for (uint64_t seed = 0; seed < case_count(2000); seed++) {
        test_case half, full;
        case_draw(&half, seed % (FAMILY_STITCH + 1), seed, SAMPLES_WILD);
        hp_field_options *field = &half.steps[0].resize.field;
        if (half.steps[0].family == FAMILY_FIELD)
            field->ignored = (float)ref_half(field->ignored);
        hp_chain start = half.start;
        half.start.dtype = HP_F16;
        case_replan(&half);
        hp_view widened = load(&half, HP_F32), got = run_case(&half, fastest_kernels());

        start.dtype = HP_F32;
        case_begin_on(&full, start, &widened);
        case_add(&full, half.steps[0]);
        hp_view wide = finish_case(&full), want = view_make(&full.pool, got.tensor);
        FOR_EACH_PLACE (at, want.tensor.shape)
            view_set(&want, at, ref_half(view_get(&wide, at)));
        check_same(&got, &want, family_names[half.steps[0].family], seed);
        pool_free(&full.pool);
        pool_free(&half.pool);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_equals_its_pipe),
        cmocka_unit_test(a_crop_moved_back_equals_cropping_afterwards),
        cmocka_unit_test(a_crop_limits_what_a_resize_reads),
        cmocka_unit_test(fp16_is_the_fp32_result_rounded_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
