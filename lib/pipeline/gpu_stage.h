/* The stage that runs plans on a GPU. */
#ifndef HP_PIPELINE_GPU_STAGE_H
#define HP_PIPELINE_GPU_STAGE_H

#include "cuda/gpu.h"
#include "pipeline/scheduler.h"

/* Appends one task that takes the whole tensor through all the plans, of which there is at least
 * one. `whole` is as in hp_engine_add_plans. */
bool hp_gpu_stage_add(hp_gpu *gpu, hp_gpu_queue *resident, hp_pipeline *pipeline,
                      const hp_plan *plans, int count, const hp_view *whole, hp_error *error);

#endif
