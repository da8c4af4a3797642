#include "pipeline/engine.h"

#include "pipeline/stages.h"

bool hp_engine_add_plans(const hp_engine *engine, hp_flow *flow, const hp_plan *plans, int count,
                         const hp_view *whole, hp_error *error)
{
    if (whole && count == 0)
        flow->last->out = *whole;
    return hp_stages_add_plans(flow, plans, count, engine->kernels, whole, error);
}
