/* The kernel for warps of bytes gives the bits of the general one, in every layout and type, and
 * with every instruction set. */
#include <math.h>
#include <string.h>

#include "checks.h"
#include "cpu/warp/run_warp.h"

/* What the general kernel and a conversion make of `plan`, whose `input` is planar. */
static hp_view run_general(test_pool *pool, hp_plan plan, const hp_view *input, int64_t *tally)
{
    const hp_kernels *kernels = &hp_kernels_scalar;
    hp_plan convert = {HP_PLAN_CONVERT, .out = plan.out, .convert = {.out_range = 255}};
    plan.in = input->tensor;
    plan.out = convert.in = (hp_tensor){plan.out.shape, HP_F32};
    hp_view floats = view_make(pool, plan.out);
    void *scratch = pool_guarded(pool, HP_WARP_SCRATCH_BYTES, HP_ALIGNMENT);
    for (int64_t item = 0; item < plan.out.shape.n; item++)
        *tally +=
            kernels->warp(&plan, input, &floats, item, (hp_range){0, plan.out.shape.h}, scratch);
    return run_plan(pool, &convert, kernels, &floats, false, &(int64_t){0});
}

static void check_plan(test_pool *pool, const hp_plan *plan, uint64_t seed)
{
    assert_true(hp_cpu_warps_bytes(plan));
    hp_view input = view_make(pool, plan->in);
    hp_view planar = view_make(pool, (hp_tensor){plan->in.shape, HP_U8});
    FOR_EACH_PLACE (at, plan->in.shape) {
        double level = (double)random_int(&pool->random, 0, 255);
        view_set(&input, at, level);
        view_set(&planar, at, level);
    }
    int64_t wanted_tally = 0;
    hp_view want = run_general(pool, *plan, &planar, &wanted_tally);
    const hp_kernels *tables[HP_MAX_KERNEL_TABLES];
    for (int i = hp_kernels_usable(tables); i-- > 0;) {
        int64_t tally = 0;
        hp_view got = run_plan(pool, plan, tables[i], &input, seed % 2, &tally);
        check_same(&got, &want, tables[i]->name, seed);
        assert_true(view_gaps_intact(&got));
        assert_int_equal(tally, wanted_tally);
    }
    pool_free(pool);
}

/* All of a plan but its matrix. */
static hp_plan draw_plan(test_pool *pool)
{
    static const hp_type types[] = {HP_U8, HP_U8, HP_F32, HP_F32, HP_F16};
    static const float constants[] = {0, 0, 1, 0.447f, -3, 1e38f, NAN};
    test_random *random = &pool->random;
    hp_shape in = {random_int(random, 1, 2), random_int(random, 1, HP_MAX_PIXEL_CHANNELS), 1};
    in.h = random_int(random, 2, 50);
    in.w = random_int(random, 2, 200);
    hp_plan plan = {HP_PLAN_WARP, {in, HP_U8}, {in, RANDOM_PICK(random, types)}};
    plan.in.interleaved = in.c > 1 && random_one_in(random, 2);
    plan.out.interleaved = in.c > 1 && plan.out.type == HP_U8 && random_one_in(random, 2);
    plan.out.shape.w = hp_max(in.w + random_int(random, -10, 30), HP_WARP_BYTES_WIDTH);
    plan.out.shape.h = hp_max(in.h + random_int(random, -10, 10), 1);
    plan.warp = (hp_warp_plan){.taps = 2, .axes = 2};
    plan.warp.border = hp_max(random_int(random, -1, HP_BORDER_SYMMETRIC), HP_BORDER_CONSTANT);
    plan.warp.constant = pool_alloc(pool, in.c, sizeof(float));
    for (int64_t c = 0; c < in.c; c++)
        plan.warp.constant[c] = RANDOM_PICK(random, constants);
    return plan;
}

/* Has the matrix take the output's centre to the input's. */
static void centre_matrix(hp_plan *plan)
{
    const hp_shape in = plan->in.shape, out = plan->out.shape;
    double(*m)[3] = plan->warp.matrix;
    const double centre[3] = {(double)in.w / 2, (double)in.h / 2, 1};
    for (int row = 0; row < 3; row++)
        m[row][2] = centre[row] - m[row][0] * (double)out.w / 2 - m[row][1] * (double)out.h / 2;
}

TEST(turns_and_zooms_keep_their_bits)
{
    static const double zooms[] = {0.1, 0.4, 1, 1, 3, 1e8};
    for (uint64_t seed = 0; seed < case_count(150); seed++) {
        test_pool pool = {{seed}};
        hp_plan plan = draw_plan(&pool);
        double(*m)[3] = plan.warp.matrix, zoom = RANDOM_PICK(&pool.random, zooms);
        double angle = random_real(&pool.random, -1, 1) * (seed % 3 ? 0.2 : M_PI);
        m[0][0] = m[1][1] = zoom * cos(angle);
        m[1][0] = zoom * sin(angle);
        m[0][1] = -m[1][0];
        centre_matrix(&plan);
        check_plan(&pool, &plan, seed);
    }
}

/* The steepest have their horizon in view. Scaling a matrix changes only its rounding. */
TEST(homographies_keep_their_bits)
{
    static const double scales[] = {1, 1, 1, -1, 1e-140, -1e140, 1e-310, 1e305};
    static const double tilts[] = {0.001, 0.01, 0.2};
    for (uint64_t seed = 0; seed < case_count(150); seed++) {
        test_pool pool = {{seed}};
        hp_plan plan = draw_plan(&pool);
        double(*m)[3] = plan.warp.matrix, tilt = RANDOM_PICK(&pool.random, tilts);
        for (int i = 0; i < 6; i++)
            m[i / 2][i % 2] =
                (i / 2 == i % 2) + random_real(&pool.random, -1, 1) * (i < 4 ? 0.3 : tilt);
        centre_matrix(&plan);
        const double scale = RANDOM_PICK(&pool.random, scales);
        for (int i = 0; i < 9; i++)
            m[i / 3][i % 3] *= scale;
        plan.warp.projective = true;
        check_plan(&pool, &plan, seed);
    }
}

/* These land on or just beside whole pixels and the input's edges, make ties of bytes, and read
 * the input's first and last bytes. */
TEST(shifts_and_mirrors_keep_their_bits)
{
    static const double fractions[] = {0, 0.5, 0.25, 1e-14, -1e-14, 1e-44, 0.002, -0.002};
    for (uint64_t seed = 0; seed < case_count(150); seed++) {
        test_pool pool = {{seed}};
        hp_plan plan = draw_plan(&pool);
        double(*m)[3] = plan.warp.matrix;
        for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++) {
            const bool mirrors = random_one_in(&pool.random, 2);
            const int64_t from = mirrors ? *hp_shape_axis(&plan.in.shape, axis) - 1 : 0;
            m[axis][axis] = mirrors ? -1 : 1;
            m[axis][2] = (double)(from + random_int(&pool.random, -2, 2));
            m[axis][2] += RANDOM_PICK(&pool.random, fractions);
        }
        check_plan(&pool, &plan, seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turns_and_zooms_keep_their_bits),
        cmocka_unit_test(homographies_keep_their_bits),
        cmocka_unit_test(shifts_and_mirrors_keep_their_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
