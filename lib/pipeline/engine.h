/* What runs plans: the back end and its threads. None of it changes a sample. */
#ifndef HP_PIPELINE_ENGINE_H
#define HP_PIPELINE_ENGINE_H

#include "cpu/kernels.h"
#include "cuda/gpu.h"
#include "cuda/session.h"
#include "pipeline/scheduler.h"

typedef struct {
    const hp_kernels *kernels;
    hp_pool *pool; /* may be NULL for one thread */
    int threads;
    int64_t band_bytes; /* as in hp_pipeline */
    hp_gpu *gpu;        /* if not NULL it runs the plans, and the threads only read and write */
    /* For timing: a queue of that GPU which holds the input already, and keeps the result. */
    hp_gpu_queue *resident;
    hp_gpu_session *session; /* the GPU of a library's caller, or NULL; see gpu_job.h */
} hp_engine;

/* The kernels that the environment variable HALFPIX_ISA names, or else the fastest. NULL, with the
 * error set, if this processor has none of that name. */
const hp_kernels *hp_engine_choose_kernels(hp_error *error);

/* Appends stages that run the plans, if any. If `whole` is not NULL, that tensor gets the result
 * and ends the pipeline. */
bool hp_engine_add_plans(const hp_engine *engine, hp_pipeline *pipeline, const hp_plan *plans,
                         int count, const hp_view *whole, hp_error *error);

/* Tells the back end of a side input that every job will read. Call it before any job runs. */
bool hp_engine_keep(const hp_engine *engine, const hp_array *side_input, hp_error *error);

#endif
