#include "pipeline/engine.h"

#include "pipeline/gpu_stage.h"
#include "pipeline/stages.h"

bool hp_engine_add_plans(const hp_engine *engine, hp_pipeline *pipeline, const hp_plan *plans,
                         int count, const hp_view *whole, hp_error *error)
{
    if (whole && count == 0)
        pipeline->last->out = *whole;
    if (engine->gpu && count > 0)
        return hp_gpu_stage_add(engine, pipeline, plans, count, whole, error);
    return hp_stages_add_plans(pipeline, plans, count, engine->kernels, whole, error);
}

bool hp_engine_keep(const hp_engine *engine, const hp_array *side_input, hp_error *error)
{
    return !engine->gpu || engine->gpu->keep(engine->gpu, side_input, error);
}
