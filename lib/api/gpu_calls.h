/* What a call does around its jobs if its result is on the GPU. */
#ifndef HP_API_GPU_CALLS_H
#define HP_API_GPU_CALLS_H

#include "api/context.h"

/* Lets `threads` threads put jobs on the context's stream. If this fails the call, it returns
 * false. Otherwise hp_gpu_call_end must follow, which may fail the call too. */
bool hp_gpu_call_begin(halfpix_context *context, int threads);
void hp_gpu_call_end(halfpix_context *context);

#endif
