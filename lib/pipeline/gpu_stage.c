#include "pipeline/gpu_stage.h"

typedef struct {
    hp_gpu *gpu;
    hp_gpu_queue *resident;
    const hp_plan *plans;
    int count;
    int64_t tallies[];
} gpu_state;

static bool run_chain(void *context, const hp_work *work, hp_error *error)
{
    gpu_state *state = context;
    hp_gpu *gpu = state->gpu;
    if (state->resident)
        return gpu->run(state->resident, state->plans, state->count, state->tallies, error);
    hp_gpu_queue *queue = gpu->take(gpu, error);
    if (!queue)
        return false;
    bool ok = (!work->in.data || gpu->upload(queue, &work->in, error)) &&
              gpu->run(queue, state->plans, state->count, state->tallies, error) &&
              gpu->download(queue, &work->out, error);
    gpu->give_back(queue);
    return ok;
}

static void report_tallies(void *context, hp_warnings *warnings)
{
    const gpu_state *state = context;
    for (int i = 0; i < state->count; i++)
        hp_plan_warn(&state->plans[i], state->tallies[i], warnings);
}

bool hp_gpu_stage_add(hp_gpu *gpu, hp_gpu_queue *resident, hp_pipeline *pipeline,
                      const hp_plan *plans, int count, const hp_view *whole, hp_error *error)
{
    int64_t bytes = (int64_t)(sizeof(gpu_state) + count * sizeof(int64_t));
    gpu_state *state = hp_arena_zeroed(pipeline->arena, 1, bytes, error);
    hp_stage *stage = state ? hp_pipeline_add(pipeline, 1, error) : NULL;
    if (!stage)
        return false;
    *state = (gpu_state){gpu, resident, plans, count};
    const hp_tensor *result = &plans[count - 1].out;
    stage->tasks[0] =
        (hp_task){{0, stage->before ? hp_tensor_rows(&plans->in) : 0}, {0, hp_tensor_rows(result)}};
    stage->run = run_chain;
    stage->report = report_tallies;
    stage->state = state;
    stage->out = whole ? *whole : (hp_view){.tensor = *result};
    return true;
}
