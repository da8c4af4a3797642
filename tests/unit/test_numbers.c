/* Conversions between types, for every value and on every kernel table, the random fill, and
 * the sine. */
#include <float.h>
#include <math.h>

#include "checks.h"
#include "core/lane.h"
#include "cpu/cpu.h"
#include "plan/fill_math.h"
#include "plan/sine.h"
#include "reference.h"

enum { HALVES = 65536, INFINITE_HALF = 0x7c00 };

static const hp_kernels *tables[HP_MAX_KERNEL_TABLES];
static int table_count;

/* From the definition of the format. With `infinity` 65536, the exponent's range has no end. */
static double half_value(int bits, double infinity)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 0   ? ldexp(fraction, -24)
                       : exponent < 31 ? ldexp(1024 + fraction, exponent - 25)
                       : fraction      ? NAN
                                       : infinity;
    return bits & 0x8000 ? -magnitude : magnitude;
}

static hp_view make_row(test_pool *pool, hp_type type, int64_t count)
{
    return view_make(pool, (hp_tensor){{1, 1, 1, 1, count}, type});
}

static void check_conversion(const hp_view *in, hp_type dtype, const hp_view *want)
{
    for (int t = 0; t < table_count; t++) {
        test_case test;
        case_begin_on(&test, (hp_chain){.dtype = dtype}, in);
        case_store(&test, want->tensor.type, false);
        hp_view got = run_case(&test, tables[t]);
        check_same(&got, want, tables[t]->name, 0);
        pool_free(&test.pool);
    }
}

TEST(every_half_widens_exactly_and_comes_back)
{
    test_pool pool = {0};
    hp_view halves = make_row(&pool, HP_F16, HALVES), floats = make_row(&pool, HP_F32, HALVES);
    for (int bits = 0; bits < HALVES; bits++) {
        float value = (float)half_value(bits, INFINITY), widened = hp_half_widen(bits);
        assert_true(isnan(value) ? isnan(widened) : hp_float_bits(widened) == hp_float_bits(value));
        ((uint16_t *)halves.data)[bits] = bits;
        ((float *)floats.data)[bits] = value;
    }
    check_conversion(&halves, HP_F32, &floats);
    check_conversion(&floats, HP_F16, &halves);
    pool_free(&pool);
}

TEST(every_tie_goes_to_even_and_its_neighbours_to_the_nearer)
{
    test_pool pool = {0};
    hp_view floats = make_row(&pool, HP_F32, 6 * INFINITE_HALF);
    hp_view halves = make_row(&pool, HP_F16, 6 * INFINITE_HALF);
    float *in = (float *)floats.data;
    uint16_t *want = (uint16_t *)halves.data;
    for (int low = 0; low < INFINITE_HALF; low++) {
        float tie = (float)((half_value(low, 65536) + half_value(low + 1, 65536)) / 2);
        float near[] = {nextafterf(tie, 0), tie, nextafterf(tie, INFINITY)};
        int rounded[] = {low, low + low % 2, low + 1};
        for (int i = 0; i < 6; i++, in++, want++) {
            *in = i < 3 ? near[i] : -near[i - 3];
            *want = rounded[i % 3] | (i < 3 ? 0 : 0x8000);
            assert_int_equal(hp_half_round(*in), *want);
            assert_true(ref_half(*in) == half_value(*want, INFINITY));
        }
    }
    check_conversion(&floats, HP_F16, &halves);
    pool_free(&pool);
}

TEST(a_nan_stays_one_whatever_its_payload)
{
    test_pool pool = {0};
    hp_view floats = make_row(&pool, HP_F32, 46), halves = make_row(&pool, HP_F16, 46);
    for (uint32_t i = 0; i < 46; i++) {
        ((uint32_t *)floats.data)[i] = i % 2 << 31 | 0x7f800000u | 1u << i / 2;
        ((uint16_t *)halves.data)[i] = 0x7e00;
    }
    check_conversion(&floats, HP_F16, &halves);
    pool_free(&pool);
}

TEST(overflows_are_counted_unless_clipped)
{
    static const float samples[] = {65504, 65519.996f, 65520, -1e9f, FLT_MAX, INFINITY, NAN};
    for (int clip = 0; clip < 2; clip++) {
        test_case test;
        case_begin_row(&test, samples, HP_COUNT(samples));
        case_add(&test, (test_step){FAMILY_CONVERT, .convert = {HP_F16, clip}});
        hp_view got = finish_case(&test);
        assert_true(view_get(&got, (test_place){.x = 1}) == 65504);
        assert_true(view_get(&got, (test_place){.x = 3}) == (clip ? -65504 : -INFINITY));
        assert_true(view_get(&got, (test_place){.x = 5}) == (clip ? 65504 : INFINITY));
        assert_int_equal(test.warnings.count, !clip);
        if (!clip)
            assert_ptr_equal(strstr(test.warnings.text[0], "3 finite"), test.warnings.text[0]);
        pool_free(&test.pool);
    }
}

TEST(every_integer_loads_as_its_true_quotient_and_comes_back)
{
    for (hp_type type = HP_U8; type <= HP_U16; type++) {
        test_pool pool = {0};
        int largest = type == HP_U8 ? 255 : 65535;
        hp_view integers = make_row(&pool, type, largest + 1);
        hp_view floats = make_row(&pool, HP_F32, largest + 1);
        hp_view halves = make_row(&pool, HP_F16, largest + 1);
        for (int value = 0; value <= largest; value++) {
            float quotient = (float)value / (float)largest;
            assert_true(hp_dequantize(value, (float)largest) == quotient);
            assert_true(hp_dequantize(value, 1) == (float)value);
            view_set(&integers, (test_place){.x = value}, value);
            view_set(&floats, (test_place){.x = value}, quotient);
            view_set(&halves, (test_place){.x = value}, ref_half(quotient));
        }
        check_conversion(&integers, HP_F32, &floats);
        check_conversion(&integers, HP_F16, &halves);
        check_conversion(&floats, HP_F32, &integers);
        if (type == HP_U8)
            check_conversion(&halves, HP_F16, &integers);
        pool_free(&pool);
    }
}

TEST(integer_output_clamps_and_takes_nan_as_zero)
{
    static const float samples[] = {NAN, -INFINITY, -1, -0.0f, 0.5f, 1.5f, 1e30f, INFINITY};
    static const uint8_t levels[] = {0, 0, 0, 0, 128, 255, 255, 255};
    test_case test;
    case_begin_row(&test, samples, HP_COUNT(samples));
    hp_view want = make_row(&test.pool, HP_U8, HP_COUNT(levels));
    memcpy(want.data, levels, sizeof levels);
    check_conversion(&test.input, HP_F32, &want);
    pool_free(&test.pool);
}

TEST(threefry_gives_the_known_answers_of_random123)
{
    static const struct {
        uint64_t key, counter, answer;
    } known[] = {
        {0, 0, 0x99ba4efe6b200159},
        {UINT64_MAX, UINT64_MAX, 0xbb002be71cb996fc},
        {0x0370734413198a2e, 0x85a308d3243f6a88, 0x483df7a0c4923a9c},
    };
    for (int i = 0; i < HP_COUNT(known); i++) {
        uint64_t counter = known[i].counter;
        assert_true(ref_threefry(known[i].key, counter) == known[i].answer);
        assert_int_equal(hp_fill_bits(known[i].key, (vu)counter, (vu)(counter >> 32)),
                         (uint32_t)known[i].answer);
    }
}

static void begin_uniform(test_case *test, hp_shape shape, hp_type dtype, double low, double high)
{
    hp_error error;
    test_step step = {FAMILY_FILL};
    require(hp_fill_uniform(&step.fill, low, high, 7, dtype, &error), &error);
    case_begin_on(test, (hp_chain){.dtype = dtype}, &(hp_view){.tensor = {shape, dtype}});
    case_add(test, step);
}

TEST(uniform_values_stay_under_max_after_rounding)
{
    static const double ranges[][2] = {
        {0, 1},           {-1, 0},           {0.1, 0.3}, {-65504, 65504},
        {1000, 1001},     {1, 1.0009765625}, {0, 1e-7},  {-1e-7, 1e-9},
        {0.9999, 1.0001}, {-2049, -2047},
    };
    for (int i = 0; i < 2 * HP_COUNT(ranges); i++) {
        double low = ranges[i / 2][0], high = ranges[i / 2][1], sum = 0;
        test_case test;
        begin_uniform(&test, (hp_shape){1, 1, 1, 100, 500}, i % 2 ? HP_F16 : HP_F32, low, high);
        hp_view got = finish_case(&test);
        FOR_EACH_PLACE (at, got.tensor.shape) {
            double value = view_get(&got, at);
            assert_true(value >= low && value < high);
            sum += (value - low) / (high - low);
        }
        /* Where the type has values enough, the mean is within four standard errors of a half. */
        if (i / 2 < 4)
            assert_true(fabs(sum / 50000 - 0.5) < 4 / sqrt(12 * 50000.0));
        pool_free(&test.pool);
    }
}

TEST(the_widest_uniform_range_does_not_overflow)
{
    test_case test;
    begin_uniform(&test, (hp_shape){1, 1, 1, 10, 100}, HP_F32, -FLT_MAX, FLT_MAX);
    hp_view got = finish_case(&test);
    FOR_EACH_PLACE (at, got.tensor.shape)
        assert_true(fabs(view_get(&got, at)) < 0.99999 * FLT_MAX);
    pool_free(&test.pool);
}

TEST(a_range_without_a_value_is_refused)
{
    hp_fill_plan plan;
    hp_error error;
    assert_false(hp_fill_uniform(&plan, 2048.5, 2049.5, 0, HP_F16, &error));
    assert_false(hp_fill_uniform(&plan, 0, 70000, 0, HP_F16, &error));
    assert_false(hp_fill_uniform(&plan, 1 + 1e-9, 1 + 2e-9, 0, HP_F32, &error));
}

/* One row of a tensor too large to make, in which the index passes 2^32. */
TEST(the_counter_carries_into_its_high_word)
{
    enum { WIDTH = 1031 };
    int64_t height = 1 << 19, row = (INT64_C(1) << 32) / WIDTH;
    test_case test;
    begin_uniform(&test, (hp_shape){9, 1, 1, height, WIDTH}, HP_F32, 0, 1);
    for (int t = 0; t < table_count; t++) {
        hp_error error;
        hp_cpu_plan cpu;
        require(hp_cpu_prepare(&cpu, test.chain.plans, tables[t], &test.pool.arena, &error),
                &error);
        hp_view out = make_row(&test.pool, HP_F32, WIDTH);
        out.tensor = test.chain.tensor;
        out = hp_view_at(&out, row);
        void *scratch = pool_guarded(&test.pool, cpu.scratch_bytes, HP_ALIGNMENT);
        hp_cpu_run(
            &cpu,
            &(hp_band){&test.input, &out, row / height, {row % height, row % height + 1}, scratch});
        for (int x = 0; x < WIDTH; x++) {
            uint32_t bits = (uint32_t)ref_threefry(7, row * WIDTH + x);
            assert_true(((float *)out.data)[x] == (float)(bits >> 8) * 0x1p-24f);
        }
    }
    pool_free(&test.pool);
}

/* The steps of pi / 600 include the zeros, where only an exact reduction keeps any digits. */
TEST(the_sine_is_within_two_units_in_the_last_place)
{
    for (int step = -1900; step <= 1900; step++) {
        double radians = step / 600.0 * M_PI;
        long double cycle[4] = {sinl(radians), cosl(radians), -sinl(radians), -cosl(radians)};
        for (int quarters = 0; quarters <= 4; quarters++) {
            double size = fabs((double)cycle[quarters % 4]);
            double sine = radians;
            hp_sines(&sine, 1, quarters);
            long double miss = fabsl(sine - cycle[quarters % 4]);
            assert_true(miss <= 2 * (nextafter(size, 2) - size));
        }
    }
}

int main(void)
{
    table_count = hp_kernels_usable(tables);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_widens_exactly_and_comes_back),
        cmocka_unit_test(every_tie_goes_to_even_and_its_neighbours_to_the_nearer),
        cmocka_unit_test(a_nan_stays_one_whatever_its_payload),
        cmocka_unit_test(overflows_are_counted_unless_clipped),
        cmocka_unit_test(every_integer_loads_as_its_true_quotient_and_comes_back),
        cmocka_unit_test(integer_output_clamps_and_takes_nan_as_zero),
        cmocka_unit_test(threefry_gives_the_known_answers_of_random123),
        cmocka_unit_test(uniform_values_stay_under_max_after_rounding),
        cmocka_unit_test(the_widest_uniform_range_does_not_overflow),
        cmocka_unit_test(a_range_without_a_value_is_refused),
        cmocka_unit_test(the_counter_carries_into_its_high_word),
        cmocka_unit_test(the_sine_is_within_two_units_in_the_last_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
