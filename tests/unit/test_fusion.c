/* Plans that are fused give the bits that they give one by one, with every instruction set. */
#include "checks.h"
#include "cpu/cpu.h"
#include "cpu/point/fusion.h"

/* Returns how many of the case's first plans were fused, or 0 if the formula was not used. */
static int check_fusion(test_case *test, const hp_kernels *kernels, uint64_t seed)
{
    test_pool *pool = &test->pool;
    const hp_plan *plans = test->chain.plans;
    hp_error error;
    hp_cpu_plan cpu;
    int fused = hp_cpu_prepare_fused(&cpu, plans, test->chain.count, kernels, &pool->arena, &error);
    require(fused > 0, &error);
    if (!cpu.formulas)
        return 0;
    int64_t tally = 0;
    hp_view want = test->input, got = view_make(pool, cpu.plan->out);
    for (int i = 0; i < fused; i++)
        want = run_plan(pool, &plans[i], &hp_kernels_scalar, &want, false, &tally);
    for (int64_t item = 0; item < got.tensor.shape.n; item++)
        hp_cpu_run(&cpu, &(hp_band){&test->input, &got, item, {0, got.tensor.shape.h}});
    check_same(&got, &want, kernels->name, seed);
    assert_true(view_gaps_intact(&got));
    assert_int_equal(tally, 0);
    return fused;
}

/* The same with each instruction set, which must agree. Frees the case. */
static int check_with_all(test_case *test, uint64_t seed)
{
    const hp_kernels *tables[HP_MAX_KERNEL_TABLES];
    int count = hp_kernels_usable(tables), fused = check_fusion(test, tables[0], seed);
    for (int i = 1; i < count; i++)
        assert_int_equal(check_fusion(test, tables[i], seed), fused);
    pool_free(&test->pool);
    return fused;
}

static void begin(test_case *test, uint64_t seed)
{
    hp_shape shape = {1 + seed % 2, 3, 1, 33, 64 + seed % 37};
    case_begin(test, (hp_chain){.tensor = {shape, HP_U8}, .dtype = HP_F32}, seed);
}

static void add_normalize(test_case *test, const double mean[3], const double std[3])
{
    case_add(test,
             (test_step){FAMILY_NORMALIZE, .normalize = {.mean = {mean, 3}, .std = {std, 3}}});
}

static const hp_type results[] = {HP_F32, HP_F16, HP_BF16};

TEST(the_last_steps_of_presets_become_one)
{
    static const float top = 255;
    static const double mean[][3] = {{0.485, 0.456, 0.406}, {123.675, 116.28, 103.53}};
    static const double std[][3] = {{0.229, 0.224, 0.225}, {58.395, 57.12, 57.375}};
    for (uint64_t seed = 0; seed < 6; seed++) {
        test_case test;
        begin(&test, seed);
        bool in_levels = seed / 3;
        if (in_levels)
            case_add(&test,
                     (test_step){FAMILY_COMBINE, .combine = {HP_POINT_MULTIPLY, {.data = &top}}});
        add_normalize(&test, mean[in_levels], std[in_levels]);
        case_store(&test, results[seed % 3], false);
        int plans = test.chain.count;
        assert_int_equal(check_with_all(&test, seed), plans);
    }
}

TEST(a_conversion_that_overflows_is_left_to_count)
{
    test_case test;
    begin(&test, 0);
    add_normalize(&test, (double[]){0, 0, 0}, (double[]){1, 1, 1e-5});
    case_store(&test, HP_F16, false);
    assert_int_equal(test.chain.count, 2);
    assert_int_equal(check_with_all(&test, 0), 1);
}

TEST(random_steps_keep_their_bits)
{
    static const test_family families[] = {FAMILY_NORMALIZE, FAMILY_COMBINE};
    uint64_t fused = 0;
    for (uint64_t seed = 0; seed < case_count(300); seed++) {
        test_case test;
        begin(&test, seed);
        for (uint64_t i = 0; i <= seed % 4; i++)
            case_add(&test, step_draw(&test, RANDOM_PICK(&test.pool.random, families)));
        case_store(&test, results[seed % 3], false);
        fused += check_with_all(&test, seed) > 0;
    }
    assert_true(fused > case_count(20));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_steps_of_presets_become_one),
        cmocka_unit_test(a_conversion_that_overflows_is_left_to_count),
        cmocka_unit_test(random_steps_keep_their_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
