/* What runs plans: the back end and its threads. None of it changes a sample. */
#ifndef HP_PIPELINE_ENGINE_H
#define HP_PIPELINE_ENGINE_H

#include "cpu/kernels.h"
#include "pipeline/flow.h"

typedef struct {
    const hp_kernels *kernels;
    int threads;
    int64_t band_bytes; /* as in hp_flow */
} hp_engine;

/* Appends stages that run the plans, if any. If `whole` is not NULL, that tensor gets the result
 * and ends the flow. */
bool hp_engine_add_plans(const hp_engine *engine, hp_flow *flow, const hp_plan *plans, int count,
                         const hp_view *whole, hp_error *error);

#endif
