/* Resizes at the sizes where accuracy is hardest to keep, and with answers that are known. */
#include <math.h>

#include "checks.h"
#include "reference.h"

static test_step resize_to(int64_t width, int64_t height, hp_resize_mode mode, bool antialias)
{
    return (test_step){FAMILY_RESIZE,
                       .resize = {.size = {width, height}, .mode = mode, .antialias = antialias}};
}

/* Positions rounded to fp32 would be off by 1e-4 of a pixel here. */
TEST(long_sides_keep_their_positions)
{
    static const int64_t sides[][2] = {{3840, 4097}, {4097, 2731}, {1279, 3840}, {70001, 50000}};
    for (int i = 0; i < HP_COUNT(sides) * 5 * 2; i++) {
        const int64_t *side = sides[i / 10];
        bool wide = i % 2;
        int way = i / 2 % 5;
        test_step step = resize_to(wide ? side[1] : 3, wide ? 3 : side[1],
                                   HP_RESIZE_BILINEAR + way % 3, way == 2 || way == 4);
        step.resize.align_corners = way == 3;
        test_case test;
        hp_shape shape = {1, 1, 1, wide ? 2 : side[0], wide ? side[0] : 2};
        case_begin(&test, (hp_chain){.tensor.shape = shape}, i);
        case_add(&test, step);
        check_against_reference(&test, i);
    }
}

/* One long chain of additions would drift, most of all when every term is alike. */
TEST(a_flat_image_shrunk_to_a_pixel_keeps_its_value)
{
    static const hp_shape shapes[] = {
        {1, 1, 1, 2160, 3840}, {1, 1, 1, 1, 500000}, {1, 1, 1, 500000, 1}, {1, 1, 30000, 2, 2}};
    for (int i = 0; i < HP_COUNT(shapes); i++) {
        test_pool pool = {0};
        hp_view flat = view_make(&pool, (hp_tensor){shapes[i], HP_F32});
        FOR_EACH_PLACE (at, shapes[i])
            view_set(&flat, at, 0.7f);
        for (hp_resize_mode mode = HP_RESIZE_BILINEAR; mode <= HP_RESIZE_AREA; mode++) {
            test_case test;
            test_step step = resize_to(1, 1, mode, mode != HP_RESIZE_AREA);
            step.resize.size[2] = shapes[i].d > 1;
            case_begin_on(&test, (hp_chain){0}, &flat);
            case_add(&test, step);
            hp_view got = finish_case(&test);
            assert_int_equal(hp_shape_count(&got.tensor.shape), 1);
            assert_true(fabs(view_get(&got, (test_place){0}) - 0.7f) <= REF_BOUND * 0.7f);
            pool_free(&test.pool);
        }
        pool_free(&pool);
    }
}

TEST(an_axis_of_unchanged_size_is_copied)
{
    for (int i = 0; i < 2 * 3; i++) {
        bool rows = i % 2;
        test_case test;
        case_begin(&test, (hp_chain){.tensor.shape = {1, 1, 1, 9, 9}}, i);
        FOR_EACH_PLACE (at, test.input.tensor.shape)
            view_set(&test.input, at, (rows ? at.y : at.x) == 4 ? NAN : 1);
        case_add(&test, resize_to(rows ? 20 : 9, rows ? 9 : 20, HP_RESIZE_BILINEAR + i / 2, true));
        hp_view got = finish_case(&test);
        FOR_EACH_PLACE (at, got.tensor.shape)
            assert_int_equal(isnan(view_get(&got, at)) != 0, (rows ? at.y : at.x) == 4);
        pool_free(&test.pool);
    }
}

/* Kernels pad tap windows to a common length, and a NaN times a weight of 0 is still NaN. */
TEST(a_nan_reaches_no_output_outside_its_window)
{
    static const int outputs[] = {7, 23, 50, 99, 230};
    for (int i = 0; i < HP_COUNT(outputs) * 2 * 100; i++) {
        int count = outputs[i / 200], bad = i / 2 % 100;
        bool wide = i % 2;
        test_case test;
        case_begin(&test, (hp_chain){.tensor.shape = {1, 1, 1, wide ? 1 : 100, wide ? 100 : 1}}, i);
        view_set(&test.input, wide ? (test_place){.x = bad} : (test_place){.y = bad}, NAN);
        case_add(&test, resize_to(wide ? count : 1, wide ? 1 : count, HP_RESIZE_BICUBIC, true));
        hp_view got = finish_case(&test);
        double step = 100.0 / count, reach = 2 * fmax(step, 1);
        FOR_EACH_PLACE (at, got.tensor.shape)
            if (fabs(((double)(at.x + at.y) + 0.5) * step - (bad + 0.5)) > reach + 1e-9)
                assert_false(isnan(view_get(&got, at)));
        pool_free(&test.pool);
    }
}

TEST(pillow_takes_a_very_tall_image_vertically_first)
{
    for (int height = 299; height <= 302; height++) {
        test_case test;
        test_step step = resize_to(7, 150, HP_RESIZE_BICUBIC, true);
        step.resize.arithmetic = HP_LIKE_PILLOW;
        case_begin(&test, (hp_chain){.tensor = {{1, 3, 1, height, 3}, HP_U8}}, height);
        case_add(&test, step);
        check_against_reference(&test, height);
    }
}

/* Shrinks two pixels of gray and alpha to one. */
static void blend_pair(hp_chain start, bool linear, const double pixels[2][2], double result[2])
{
    test_case test;
    start.tensor.shape = (hp_shape){1, 2, 1, 1, 2};
    start.description.alpha = true;
    case_begin(&test, start, 0);
    for (int i = 0; i < 4; i++)
        view_set(&test.input, (test_place){.c = i % 2, .x = i / 2}, pixels[i / 2][i % 2]);
    test_step step = resize_to(1, 1, HP_RESIZE_AREA, false);
    step.resize.linear = linear;
    case_add(&test, step);
    hp_view got = finish_case(&test);
    for (int c = 0; c < 2; c++)
        result[c] = view_get(&got, (test_place){.c = c});
    pool_free(&test.pool);
}

TEST(colour_under_transparency_makes_no_halo)
{
    static const double pixels[2][2] = {{0.25, 1}, {1, 0}}, clear[2][2] = {{0.25, 0}, {1, 0}};
    double got[2];
    blend_pair((hp_chain){0}, false, pixels, got);
    assert_true(got[0] == 0.25 && got[1] == 0.5);
    blend_pair((hp_chain){.straight_alpha = true}, false, pixels, got);
    assert_true(got[0] == 0.625 && got[1] == 0.5);
    blend_pair((hp_chain){0}, false, clear, got);
    assert_true(got[0] == 0 && got[1] == 0);
}

TEST(black_and_white_blend_to_half_the_light)
{
    static const double pixels[2][2] = {{0, 0.5}, {1, 0.5}};
    double got[2];
    blend_pair((hp_chain){0}, true, pixels, got);
    assert_true(fabs(got[0] - 0.735356983) < 1e-6 && got[1] == 0.5);
}

TEST(every_level_survives_linear_light)
{
    for (hp_type type = HP_U8; type <= HP_U16; type++) {
        test_case test;
        int64_t levels = type == HP_U8 ? 256 : 65536;
        case_begin(&test, (hp_chain){.tensor = {{1, 1, 1, 2, levels}, type}}, 0);
        FOR_EACH_PLACE (at, test.input.tensor.shape)
            view_set(&test.input, at, (double)at.x);
        test_step step = resize_to(levels, 1, HP_RESIZE_AREA, false);
        step.resize.linear = true;
        case_add(&test, step);
        case_store(&test, type, false);
        hp_view got = run_case(&test, fastest_kernels());
        FOR_EACH_PLACE (at, got.tensor.shape)
            assert_int_equal(view_get(&got, at), at.x);
        pool_free(&test.pool);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_sides_keep_their_positions),
        cmocka_unit_test(a_flat_image_shrunk_to_a_pixel_keeps_its_value),
        cmocka_unit_test(an_axis_of_unchanged_size_is_copied),
        cmocka_unit_test(a_nan_reaches_no_output_outside_its_window),
        cmocka_unit_test(pillow_takes_a_very_tall_image_vertically_first),
        cmocka_unit_test(colour_under_transparency_makes_no_halo),
        cmocka_unit_test(black_and_white_blend_to_half_the_light),
        cmocka_unit_test(every_level_survives_linear_light),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
