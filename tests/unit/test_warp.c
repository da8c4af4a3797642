/* Warps at the positions where accuracy is hardest to keep, and with answers that are known. */
#include <math.h>
#include <string.h>

#include "checks.h"
#include "reference.h"

static const int all_taps[] = {1, 2, 4};

/* A field of zeros, to be filled through the pointer that is returned. */
static float *make_field(test_case *test, hp_warp_options *warp, int64_t height, int64_t width)
{
    float *data = pool_alloc(&test->pool, 2 * height * width, sizeof *data);
    warp->field = (hp_array){"field.npy", data, {3, {height, width, 2}}};
    return data;
}

/* Neighbours differ by the whole range, so an error in a position is as large in the result. */
static hp_view make_checkers(test_pool *pool, int64_t height, int64_t width)
{
    hp_view view = view_make(pool, (hp_tensor){{1, 1, 1, height, width}, HP_U8});
    FOR_EACH_PLACE (at, view.tensor.shape)
        view_set(&view, at, (at.x + at.y) % 2 ? 255 : (double)(at.x % 7));
    return view;
}

static void check_long_side(const hp_view *image, hp_warp_options warp, uint64_t seed)
{
    enum { COUNT = 3000 };
    test_case test;
    case_begin_on(&test, (hp_chain){0}, image);
    test.pool.random.state = seed;
    float *field = make_field(&test, &warp, 1, COUNT);
    for (int i = 0; i < 2 * COUNT; i++) {
        int64_t side = i % 2 ? image->tensor.shape.h : image->tensor.shape.w;
        double unit = random_real(&test.pool.random, -1.2, 1.2);
        field[i] = (float)(warp.source == HP_WARP_GRID ? unit : (unit + 1) * (double)side / 2);
    }
    case_add(&test, (test_step){FAMILY_WARP, .warp = warp});
    check_against_reference(&test, seed);
}

TEST(fields_keep_their_positions_on_long_sides)
{
    static const int64_t sides[] = {3840, 4097, 100003};
    for (int i = 0; i < 2 * HP_COUNT(sides); i++) {
        test_pool pool = {0};
        hp_view image = make_checkers(&pool, i % 2 ? sides[i / 2] : 2, i % 2 ? 2 : sides[i / 2]);
        for (int way = 0; way < 12; way++) {
            hp_warp_options warp = {.source = way % 4 % 3, .align_corners = way % 4 == 3};
            warp.taps = all_taps[way / 4];
            warp.border = (i + way) % 5;
            check_long_side(&image, warp, 12 * i + way);
        }
        pool_free(&pool);
    }
}

TEST(a_grid_keeps_its_positions_on_the_longest_side)
{
    test_pool pool = {0};
    hp_view image = make_checkers(&pool, 1, HP_MAX_SIDE - 1);
    check_long_side(&image, (hp_warp_options){.taps = 2, .border = HP_BORDER_REFLECT}, 0);
    pool_free(&pool);
}

TEST(transforms_keep_their_positions_on_large_images)
{
    static const hp_warp_options transforms[] = {
        {HP_WARP_ROTATE, .numbers = {0.3}, .size = {7001, 5}},
        {HP_WARP_ROTATE, .numbers = {-89.9}, .size = {3, 7001}},
        {HP_WARP_AFFINE, .numbers = {0.97, 0.001, 0.013, 0.3, 0.9, 0.01}, .size = {7001, 5}},
        {HP_WARP_HOMOGRAPHY, .numbers = {1.1, 0.02, -9.3, 1e-3, 0.9, -7, 2e-5, 1e-4, 1},
         .size = {7001, 5}},
    };
    test_pool pool = {0};
    hp_view image = make_checkers(&pool, 40, 7680);
    for (int i = 0; i < 3 * HP_COUNT(transforms); i++) {
        test_case test;
        test_step step = {FAMILY_WARP, .warp = transforms[i / 3]};
        step.warp.taps = all_taps[i % 3];
        case_begin_on(&test, (hp_chain){0}, &image);
        case_add(&test, step);
        check_against_reference(&test, i);
    }
    pool_free(&pool);
}

TEST(invalid_positions_give_the_value_and_are_counted_once)
{
    static const float positions[] = {NAN, INFINITY, -INFINITY, 1.0000001e9f, -3e38f, 1e9f, -1e9f};
    static const double value = 9;
    for (int i = 0; i < 5 * 3 * 2; i++) {
        test_case test;
        hp_warp_options warp = {HP_WARP_MAP, .taps = all_taps[i / 2 % 3], .border = i / 6};
        warp.value = (hp_values){&value, 1};
        case_begin(&test, (hp_chain){.tensor = {{2, 2, 1, 5, 6}, HP_U8}}, i);
        float *field = make_field(&test, &warp, 1, HP_COUNT(positions));
        for (int x = 0; x < HP_COUNT(positions); x++)
            field[2 * x + i % 2] = positions[x];
        case_add(&test, (test_step){FAMILY_WARP, .warp = warp});
        hp_view got = finish_case(&test);
        FOR_EACH_PLACE (at, got.tensor.shape)
            assert_int_equal(view_get(&got, at) == value,
                             at.x < 5 || warp.border == HP_BORDER_CONSTANT);
        assert_int_equal(test.warnings.count, 1);
        assert_ptr_equal(strstr(test.warnings.text[0], "5 invalid"), test.warnings.text[0]);
        check_against_reference(&test, i);
    }
}

static void begin_varied(test_case *test, int i, int64_t height, int64_t width)
{
    hp_type type = i % 2 ? HP_F16 : HP_F32;
    case_begin(test, (hp_chain){.tensor = {{2, 3, 1, height, width}, type}, .dtype = type}, i);
    FOR_EACH_PLACE (at, test->input.tensor.shape)
        view_set(&test->input, at, random_real(&test->pool.random, -100, 100));
}

TEST(zero_flow_returns_the_input)
{
    for (int i = 0; i < 2 * 3 * 5; i++) {
        test_case test;
        hp_warp_options warp = {HP_WARP_FLOW, .taps = all_taps[i % 3], .border = i % 5};
        begin_varied(&test, i, 1 + i % 7, i < 6 ? 4099 : i);
        make_field(&test, &warp, test.input.tensor.shape.h, test.input.tensor.shape.w);
        case_add(&test, (test_step){FAMILY_WARP, .warp = warp});
        hp_view got = finish_case(&test);
        check_same(&got, &test.input, "zero flow", i);
        pool_free(&test.pool);
    }
}

TEST(quarter_turns_of_a_square_are_exact)
{
    static const int sides[] = {1, 2, 17, 32, 51};
    /* The orientations that turn a picture counter-clockwise by none to three quarters. */
    static const int orientations[] = {1, 8, 3, 6};
    for (int i = 0; i < 13 * 3 * HP_COUNT(sides); i++) {
        int quarters = i % 13 - 6, side = sides[i % HP_COUNT(sides)];
        test_case test, moved;
        hp_warp_options warp = {HP_WARP_ROTATE, .numbers = {90 * quarters},
                                .taps = all_taps[i % 3]};
        begin_varied(&test, i, side, side);
        case_add(&test, (test_step){FAMILY_WARP, .warp = warp});
        case_begin_on(&moved, test.start, &test.input);
        case_add(&moved, (test_step){FAMILY_ORIENT, .orientation = orientations[quarters & 3]});
        hp_view got = finish_case(&test), want = finish_case(&moved);
        check_same(&got, &want, "a quarter turn", i);
        pool_free(&moved.pool);
        pool_free(&test.pool);
    }
}

TEST(nearest_takes_ties_to_even)
{
    static const float samples[] = {0, 1, 2, 3, 4, 5}, wanted[] = {0, 2, 2, 4, 4};
    test_case test;
    hp_warp_options warp = {HP_WARP_MAP, .taps = 1};
    case_begin_row(&test, samples, HP_COUNT(samples));
    float *field = make_field(&test, &warp, 1, HP_COUNT(wanted));
    for (int x = 0; x < HP_COUNT(wanted); x++)
        field[2 * x] = (float)x + 0.5f;
    case_add(&test, (test_step){FAMILY_WARP, .warp = warp});
    assert_memory_equal(finish_case(&test).data, wanted, sizeof wanted);
    pool_free(&test.pool);
}

TEST(only_singular_homographies_are_refused)
{
    static const double singular[][9] = {
        {0}, {1, 2, 3, 4, 5, 6, 7, 8, 9}, {0.1, 0.2, 0.3, 0.3, 0.6, 0.9, 0, 0, 1}};
    static const double regular[][9] = {{1e-200, [4] = 1e-200, [8] = 1e-200},
                                        {1e200, [4] = 1e200, [8] = 1e200},
                                        {1e-4, 0, 1e6, 0, 1e-4, 1e6, 0, 0, 1}};
    double inverse[3][3];
    for (int i = 0; i < 3; i++) {
        assert_false(hp_homography_invert(singular[i], inverse));
        assert_true(hp_homography_invert(regular[i], inverse));
    }
}

TEST(borders_extend_a_side_as_documented)
{
    static const char *const wanted[] = {"vvvvvabcvvvvv", "aaaaaabcccccc", "babcbabcbabcb",
                                         "bccbaabccbaab", "bcabcabcabcab"};
    for (hp_border border = HP_BORDER_CONSTANT; border <= HP_BORDER_CIRCULAR; border++) {
        for (int i = 0; i < 13; i++) {
            assert_int_equal("vabc"[hp_border_index(border, i - 5, 3) + 1], wanted[border][i]);
            assert_int_equal("vabc"[ref_border(border, i - 5, 3) + 1], wanted[border][i]);
        }
    }
}

/* A bilinear warp of the input to its own shape, at least a patch wide. It lacks its field. */
static hp_plan draw_wide_plan(test_pool *pool)
{
    static const hp_type types[] = {HP_F32, HP_F16, HP_U8};
    test_random *random = &pool->random;
    const hp_shape shape = {1, 2, 1, random_int(random, 1, 70), random_int(random, 64, 200)};
    const hp_tensor tensor = {shape, RANDOM_PICK(random, types)};
    hp_plan plan = {HP_PLAN_WARP, tensor, tensor, .warp = {.taps = 2, .axes = 2, .scale = {1, 1}}};
    plan.warp.border = random_int(random, HP_BORDER_CONSTANT, HP_BORDER_SYMMETRIC);
    plan.warp.constant = pool_alloc(pool, shape.c, sizeof(float));
    plan.warp.relative = random_one_in(random, 3);
    for (int axis = 0; !plan.warp.relative && axis < 2; axis++) {
        plan.warp.scale[axis] = (float)(axis ? shape.h : shape.w) / 2;
        plan.warp.offset[axis] = plan.warp.scale[axis] - 0.5f;
    }
    return plan;
}

/* A slight turn and zoom, in which a few positions are about whole pixels, far away or invalid. */
static float draw_field_value(test_random *random, const hp_plan *plan, double turn, test_place at,
                              int axis)
{
    static const float strays[] = {NAN, -INFINITY, 3e6f, -3e6f, 4194304, -4194304, 1.3e7f, 3e38f};
    const double own = (double)(axis ? at.y : at.x), other = (double)(axis ? -at.x : at.y);
    double position = 2 + 0.9 * own + turn * other;
    if (random_one_in(random, 300))
        position = random_one_in(random, 4) ? RANDOM_PICK(random, strays) : rint(position) - 1e-7;
    position -= plan->warp.relative ? own : plan->warp.offset[axis];
    return (float)(position / plan->warp.scale[axis]);
}

/* Strips as wide as a patch are prepared and sampled by loops of their own. A field with gaps
 * avoids the first, and an output of one column avoids both. */
TEST(the_shortcuts_of_wide_fields_change_no_bit)
{
    for (uint64_t seed = 0; seed < case_count(60); seed++) {
        test_pool pool = {{seed}};
        hp_plan plan = draw_wide_plan(&pool), slow = plan;
        const int64_t width = plan.in.shape.w, pixels = width * plan.in.shape.h;
        const int64_t step = 1 + (int64_t)seed % 2, plane = step == 1 ? pixels : 1;
        const double turn = random_real(&pool.random, -0.1, 0.1);
        float *dense = pool_alloc(&pool, 2 * pixels, sizeof *dense);
        float *gappy = pool_alloc(&pool, 3 * pixels, sizeof *gappy);
        hp_view input = view_make(&pool, plan.in);
        FOR_EACH_PLACE (at, plan.in.shape) {
            const int64_t i = at.y * width + at.x;
            view_set(&input, at, random_int(&pool.random, 0, 255));
            dense[i * step + at.c * plane] = gappy[3 * i + at.c] =
                draw_field_value(&pool.random, &plan, turn, at, (int)at.c);
        }
        if (!plan.warp.relative)
            slow.out.shape = (hp_shape){1, 2, 1, pixels, 1};
        plan.warp.field = (hp_operand){.data = dense, .stride = {step, step * width, 0, plane}};
        slow.warp.field = (hp_operand){.data = gappy, .stride = {3, 3 * slow.out.shape.w, 0, 1}};

        int64_t wanted_tally = 0;
        hp_view want = run_plan(&pool, &slow, &hp_kernels_scalar, &input, false, &wanted_tally);
        const hp_kernels *tables[HP_MAX_KERNEL_TABLES];
        for (int k = hp_kernels_usable(tables); k-- > 0;) {
            int64_t tally = 0;
            hp_view got = run_plan(&pool, &plan, tables[k], &input, seed % 4 < 2, &tally);
            FOR_EACH_PLACE (at, plan.out.shape) {
                test_place same = at;
                same.y = (at.y * width + at.x) / slow.out.shape.w;
                same.x = (at.y * width + at.x) % slow.out.shape.w;
                assert_true(view_get(&got, at) == view_get(&want, same));
            }
            assert_true(view_gaps_intact(&got));
            assert_int_equal(tally, wanted_tally);
        }
        pool_free(&pool);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_keep_their_positions_on_long_sides),
        cmocka_unit_test(a_grid_keeps_its_positions_on_the_longest_side),
        cmocka_unit_test(transforms_keep_their_positions_on_large_images),
        cmocka_unit_test(invalid_positions_give_the_value_and_are_counted_once),
        cmocka_unit_test(the_shortcuts_of_wide_fields_change_no_bit),
        cmocka_unit_test(zero_flow_returns_the_input),
        cmocka_unit_test(quarter_turns_of_a_square_are_exact),
        cmocka_unit_test(nearest_takes_ties_to_even),
        cmocka_unit_test(only_singular_homographies_are_refused),
        cmocka_unit_test(borders_extend_a_side_as_documented),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
