#include "cpu/cpu.h"

#include "cpu/runners.h"

static bool prepare_nothing(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    (void)cpu, (void)arena, (void)error;
    return true;
}

static int64_t run_transpose(const hp_cpu_plan *cpu, const hp_band *band)
{
    cpu->kernels->transpose(cpu->plan, band->in, band->out, band->item, band->rows);
    return 0;
}

static const struct {
    bool (*prepare)(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
    int64_t (*run)(const hp_cpu_plan *cpu, const hp_band *band);
    int least_rows;
} runners[] = {
    [HP_PLAN_CONVERT] = {hp_cpu_prepare_convert, hp_cpu_run_convert, 1},
    [HP_PLAN_REMAP] = {hp_cpu_prepare_remap, hp_cpu_run_remap, 1},
    [HP_PLAN_TRANSPOSE] = {prepare_nothing, run_transpose, 64},
    [HP_PLAN_PATCHES] = {prepare_nothing, hp_cpu_run_patches, 1},
    [HP_PLAN_TILE] = {prepare_nothing, hp_cpu_run_tile, 1},
    [HP_PLAN_STITCH] = {hp_cpu_prepare_stitch, hp_cpu_run_stitch, 1},
    [HP_PLAN_RESIZE] = {hp_cpu_prepare_resize, hp_cpu_run_resize, 4},
    [HP_PLAN_MIX] = {hp_cpu_prepare_mix, hp_cpu_run_mix, 1},
    [HP_PLAN_EXACT] = {hp_cpu_prepare_exact, hp_cpu_run_exact, 1},
    [HP_PLAN_WARP] = {hp_cpu_prepare_warp, hp_cpu_run_warp, 32},
    [HP_PLAN_POINT] = {hp_cpu_prepare_point, hp_cpu_run_point, 1},
    [HP_PLAN_FILL] = {prepare_nothing, hp_cpu_run_fill, 1},
};

bool hp_cpu_prepare(hp_cpu_plan *cpu, const hp_plan *plan, const hp_kernels *kernels,
                    hp_arena *arena, hp_error *error)
{
    *cpu = (hp_cpu_plan){
        .plan = plan, .kernels = kernels, .least_rows = runners[plan->kind].least_rows};
    return runners[plan->kind].prepare(cpu, arena, error);
}

int64_t hp_cpu_run(const hp_cpu_plan *cpu, const hp_band *band)
{
    int64_t tally = runners[cpu->plan->kind].run(cpu, band);
    if (band->out->uncached)
        cpu->kernels->fence();
    return tally;
}
