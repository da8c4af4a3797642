#include "pipeline/engine.h"

#include <stdlib.h>
#include <string.h>

#include "options/suggest.h"
#include "pipeline/gpu_stage.h"
#include "pipeline/stages.h"

const hp_kernels *hp_engine_choose_kernels(hp_error *error)
{
    const hp_kernels *tables[HP_MAX_KERNEL_TABLES];
    int count = hp_kernels_usable(tables);
    const char *wanted = getenv("HALFPIX_ISA");
    if (!wanted || !*wanted)
        return tables[count - 1];
    hp_list names = {0};
    for (int i = 0; i < count; i++) {
        if (strcmp(wanted, tables[i]->name) == 0)
            return tables[i];
        hp_list_add(&names, "", tables[i]->name);
    }
    hp_error_set(error, NULL, "HALFPIX_ISA=%.200s is not one that this processor runs; choose %s",
                 wanted, names.text);
    return NULL;
}

bool hp_engine_add_plans(const hp_engine *engine, hp_pipeline *pipeline, const hp_plan *plans,
                         int count, const hp_view *whole, hp_error *error)
{
    if (whole && count == 0)
        pipeline->last->out = *whole;
    if (engine->gpu && count > 0)
        return hp_gpu_stage_add(engine->gpu, engine->resident, pipeline, plans, count, whole,
                                error);
    return hp_stages_add_plans(pipeline, plans, count, engine->kernels, whole, error);
}

bool hp_engine_keep(const hp_engine *engine, const hp_array *side_input, hp_error *error)
{
    return !engine->gpu || engine->gpu->keep(engine->gpu, side_input, error);
}
