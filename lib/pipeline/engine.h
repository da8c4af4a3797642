/* What runs plans: the back end and its threads. None of it changes a sample. */
#ifndef HP_PIPELINE_ENGINE_H
#define HP_PIPELINE_ENGINE_H

#include "cpu/kernels.h"
#include "cuda/gpu.h"
#include "pipeline/scheduler.h"

typedef struct {
    const hp_kernels *kernels;
    hp_pool *pool; /* may be NULL for one thread */
    int threads;
    int64_t band_bytes;  /* as in hp_pipeline */
    hp_gpu *gpu;         /* if not NULL it runs the plans, and the threads only read and write */
    double *transfer_ms; /* optional, as in hp_gpu_work */
} hp_engine;

/* The kernels that the environment variable HALFPIX_ISA names, or else the fastest. NULL, with the
 * error set, if this processor has none of that name. */
const hp_kernels *hp_engine_choose_kernels(hp_error *error);

/* Does what hp_gpu_open does for the libraries, which load the back end as a module. */
hp_gpu *hp_engine_load_gpu(int index, hp_error *error);

/* Appends stages that run the plans, if any. If `whole` is not NULL, that tensor gets the result
 * and ends the pipeline. */
bool hp_engine_add_plans(const hp_engine *engine, hp_pipeline *pipeline, const hp_plan *plans,
                         int count, const hp_view *whole, hp_error *error);

#endif
