#include "pipeline/gpu_stage.h"

#include "codecs/samples.h"

static bool run_plans(void *state, const hp_work *task, hp_error *error)
{
    hp_gpu_stage *self = state;
    hp_gpu_work work = self->work;
    work.input.host = task->in.data ? &task->in : NULL;
    work.result.host = work.result.array ? NULL : &task->out;
    self->failed = !self->gpu->run(self->gpu, &work, error);
    return !self->failed;
}

static void report_tallies(void *state, hp_warnings *warnings)
{
    const hp_gpu_stage *self = state;
    const hp_gpu_work *work = &self->work;
    if (work->input.array)
        hp_warn_of_lost_samples(work->input.array->type, self->tallies[work->count], warnings);
    for (int i = 0; i < work->count; i++)
        hp_plan_warn(&work->plans[i], self->tallies[i], warnings);
}

hp_gpu_stage *hp_gpu_stage_add(hp_pipeline *pipeline, hp_gpu *gpu, const hp_plan *plans, int count,
                               hp_error *error)
{
    int64_t bytes = (int64_t)(sizeof(hp_gpu_stage) + (count + 1) * sizeof(int64_t));
    hp_gpu_stage *self = hp_arena_zeroed(pipeline->arena, 1, bytes, error);
    hp_stage *stage = self ? hp_pipeline_add(pipeline, 1, error) : NULL;
    if (!stage)
        return NULL;
    *self = (hp_gpu_stage){gpu, {.plans = plans, .count = count, .tallies = self->tallies}};
    stage->tasks[0] =
        (hp_task){{0, stage->before ? hp_tensor_rows(&stage->before->out.tensor) : 0}};
    stage->run = run_plans;
    stage->report = report_tallies;
    stage->state = self;
    return self;
}
