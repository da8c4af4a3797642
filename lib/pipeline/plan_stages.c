/* The stages that run plans on the CPU. */
#include <stdatomic.h>

#include "cpu/cpu.h"
#include "cpu/resize/vertical_first.h"
#include "pipeline/stages.h"

enum { TASKS_PER_THREAD = 4 }; /* between whole tensors; more than one evens out their speeds */

typedef struct {
    hp_cpu_plan cpu;
    hp_cpu_accumulator accumulator;
    _Atomic int64_t tally;
} plan_state;

static bool run_bands(void *context, const hp_work *work, hp_error *error)
{
    (void)error;
    plan_state *state = context;
    int64_t height = state->cpu.plan->out.shape.h, tally = 0;
    for (int64_t item = work->makes.first / height; item * height < work->makes.end; item++) {
        hp_range rows = {hp_max(work->makes.first - item * height, 0),
                         hp_min(work->makes.end - item * height, height)};
        tally +=
            hp_cpu_run(&state->cpu, &(hp_band){&work->in, &work->out, item, rows, work->scratch});
    }
    state->tally += tally;
    return true;
}

static void report_tally(void *context, hp_warnings *warnings)
{
    plan_state *state = context;
    hp_plan_warn(state->cpu.plan, state->tally, warnings);
}

static hp_stage *add_bands(hp_pipeline *pipeline, plan_state *state, bool between_wholes,
                           hp_error *error)
{
    const hp_plan *plan = state->cpu.plan;
    int64_t in_height = plan->in.shape.h, out_height = plan->out.shape.h;
    int64_t in_bytes = hp_mul(hp_pipeline_row_bytes(&plan->in), in_height) / out_height;
    /* A crop reads far less than its input, and its bands can be as tall as a copy's. */
    if (plan->kind == HP_PLAN_CONVERT)
        in_bytes = hp_pipeline_row_bytes(&plan->in);
    int64_t height =
        hp_pipeline_band_height(pipeline, hp_max(in_bytes, hp_pipeline_row_bytes(&plan->out)),
                                pipeline->band_bytes ? 1 : state->cpu.least_rows);
    if (!pipeline->band_bytes)
        height = hp_round_up(height, hp_max(state->cpu.least_rows, 1));
    int64_t tasks = pipeline->threads > 1 ? TASKS_PER_THREAD * pipeline->threads : 1;
    if (between_wholes && !pipeline->band_bytes)
        height = hp_max(height, hp_div_up(hp_tensor_rows(&plan->out), tasks));

    hp_stage *stage = hp_pipeline_add_bands(pipeline, plan->out.shape, height, error);
    if (!stage)
        return NULL;
    for (hp_task *task = stage->tasks; task < stage->tasks + stage->task_count; task++) {
        int64_t first = task->makes.first / out_height, last = (task->makes.end - 1) / out_height;
        hp_range needs = hp_plan_needs(plan, (hp_range){task->makes.first - first * out_height,
                                                        task->makes.end - last * out_height});
        task->needs =
            needs.end ? (hp_range){first * in_height + needs.first, last * in_height + needs.end}
                      : needs;
    }
    stage->run = run_bands;
    stage->report = report_tally;
    stage->whole_items = hp_plan_needs_whole_items(plan);
    return stage;
}

static bool run_accumulator(void *context, const hp_work *work, hp_error *error)
{
    (void)error;
    plan_state *state = context;
    int64_t height = state->cpu.plan->in.shape.h, item = work->needs.first / height;
    hp_range rows = {work->needs.first - item * height, work->needs.end - item * height};
    hp_cpu_accumulator_add(&state->accumulator,
                           &(hp_band){&work->in, &work->out, item, rows, work->scratch});
    return true;
}

static hp_stage *add_accumulator(hp_pipeline *pipeline, plan_state *state, hp_error *error)
{
    const hp_plan *plan = state->cpu.plan;
    if (!hp_cpu_accumulator_prepare(&state->accumulator, &state->cpu, pipeline->arena, error))
        return NULL;
    int64_t in_height = plan->in.shape.h, out_height = plan->out.shape.h;
    int64_t height = hp_pipeline_band_height(pipeline, hp_pipeline_row_bytes(&plan->in), HP_BLOCK);
    hp_stage *stage =
        hp_pipeline_add_bands(pipeline, plan->in.shape, hp_min(height, in_height), error);
    if (!stage)
        return NULL;
    for (hp_task *task = stage->tasks; task < stage->tasks + stage->task_count; task++) {
        int64_t item = task->needs.first / in_height;
        hp_range rows = {task->needs.first - item * in_height, task->needs.end - item * in_height};
        task->makes.first =
            item * out_height + hp_cpu_accumulator_finished(&state->accumulator, rows.first);
        task->makes.end =
            item * out_height + hp_cpu_accumulator_finished(&state->accumulator, rows.end);
    }
    stage->run = run_accumulator;
    stage->ordered = true;
    return stage;
}

bool hp_stages_add_plans(hp_pipeline *pipeline, const hp_plan *plans, int count,
                         const hp_kernels *kernels, const hp_view *whole, hp_error *error)
{
    for (int i = 0; i < count; i++) {
        const hp_plan *plan = &plans[i];
        plan_state *state = hp_arena_zeroed(pipeline->arena, 1, sizeof *state, error);
        if (!state || !hp_cpu_prepare(&state->cpu, plan, kernels, pipeline->arena, error))
            return false;
        bool from_whole = !pipeline->last || pipeline->last->out.data;
        bool to_whole = whole && i == count - 1;
        hp_stage *stage = !from_whole && hp_cpu_is_strong_shrink(plan)
                              ? add_accumulator(pipeline, state, error)
                              : add_bands(pipeline, state, from_whole && to_whole, error);
        if (!stage)
            return false;
        stage->state = state;
        stage->scratch_bytes = state->cpu.scratch_bytes;
        stage->out = to_whole ? *whole : (hp_view){.tensor = plan->out};
    }
    return true;
}
