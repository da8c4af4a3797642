/* The stage that runs plans on a GPU, as one task on the whole tensor. */
#ifndef HP_PIPELINE_GPU_STAGE_H
#define HP_PIPELINE_GPU_STAGE_H

#include "cuda/gpu.h"
#include "pipeline/scheduler.h"

typedef struct {
    hp_gpu *gpu;
    /* Its input is the rows of the stage before, and its result the rows that this stage makes,
     * unless they are set to arrays on the device. Clearing `tallies` gives up their warnings. */
    hp_gpu_work work;
    bool failed; /* it was this stage that failed the pipeline */
    int64_t tallies[];
} hp_gpu_stage;

/* Appends a stage that makes no rows yet, and returns its state. NULL if there is no memory. */
hp_gpu_stage *hp_gpu_stage_add(hp_pipeline *pipeline, hp_gpu *gpu, const hp_plan *plans, int count,
                               hp_error *error);

#endif
