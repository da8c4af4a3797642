#include "pipeline/engine.h"

#include <stdlib.h>
#include <string.h>

#include "codecs/module.h"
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

hp_gpu *hp_engine_load_gpu(int index, hp_error *error)
{
    const hp_gpu_module *module = hp_module_load("cuda", "CUDA", error);
    if (module && module->layout != HP_GPU_MODULE_LAYOUT) {
        hp_error_set(error, NULL,
                     "halfpix-cuda.so is from another build than this library; install both again");
        return NULL;
    }
    hp_gpu *gpu = module ? module->open(index, error) : NULL;
    if (gpu)
        gpu->in_library = true;
    return gpu;
}

bool hp_engine_add_plans(const hp_engine *engine, hp_pipeline *pipeline, const hp_plan *plans,
                         int count, const hp_view *whole, hp_error *error)
{
    if (whole && count == 0)
        pipeline->last->out = *whole;
    if (!engine->gpu || count == 0)
        return hp_stages_add_plans(pipeline, plans, count, engine->kernels, whole, error);
    hp_gpu_stage *stage = hp_gpu_stage_add(pipeline, engine->gpu, plans, count, error);
    if (!stage)
        return false;
    stage->work.transfer_ms = engine->transfer_ms;
    pipeline->last->out = whole ? *whole : (hp_view){.tensor = plans[count - 1].out};
    pipeline->last->tasks->makes.end = hp_tensor_rows(&plans[count - 1].out);
    return true;
}
