#include "run.h"

#include "cpu/cpu.h"

hp_view run_plan(test_pool *pool, const hp_plan *plan, const hp_kernels *kernels, const hp_view *in,
                 bool split, int64_t *tally)
{
    hp_error error;
    hp_cpu_plan cpu;
    require(hp_cpu_prepare(&cpu, plan, kernels, &pool->arena, &error), &error);
    hp_view out = view_make(pool, plan->out);
    hp_band band = {in, &out, .scratch = pool_guarded(pool, cpu.scratch_bytes, HP_ALIGNMENT)};
    int64_t height = plan->out.shape.h;
    for (; band.item < plan->out.shape.n; band.item++) {
        for (band.rows.first = 0; band.rows.first < height; band.rows.first = band.rows.end) {
            band.rows.end = split ? random_int(&pool->random, band.rows.first + 1, height) : height;
            *tally += hp_cpu_run(&cpu, &band);
        }
    }
    return out;
}

hp_view run_case(test_case *test, const hp_kernels *kernels)
{
    hp_view view = test->input;
    for (int i = 0; i < test->chain.count; i++) {
        int64_t tally = 0;
        view = run_plan(&test->pool, &test->chain.plans[i], kernels, &view, false, &tally);
        hp_plan_warn(&test->chain.plans[i], tally, &test->warnings);
    }
    return view;
}

const hp_kernels *fastest_kernels(void)
{
    const hp_kernels *tables[HP_MAX_KERNEL_TABLES];
    return tables[hp_kernels_usable(tables) - 1];
}
