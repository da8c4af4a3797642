/* The job for one input of a call. It leaves the context alone, so any thread may run one. */
#ifndef HP_API_INPUT_JOB_H
#define HP_API_INPUT_JOB_H

#include "api/halfpix.h"
#include "core/strided.h"
#include "pipeline/plan_cache.h"

typedef struct {
    hp_job job;            /* with the warnings, and the error after a failure */
    halfpix_status status; /* for that error */
    bool opened;
    hp_strided array; /* the input, if it is a tensor */
    bool on_gpu;      /* that tensor is */
    hp_source source;
    hp_type type; /* of the result */
    hp_dims dims;
} hp_input_job;

/* Reads the input's header and plans the recipe for it. With `as_item`, the result's shape is that
 * of one item of a batch. `plans` serves no other job until this one is closed. Close it whether or
 * not this succeeds. */
bool hp_input_job_open(hp_input_job *self, const hp_recipe *recipe, const halfpix_input *input,
                       bool as_item, hp_plan_cache *plans);

/* Whether `result` has the shape and type that the job makes. */
bool hp_input_job_fits(const hp_input_job *self, const hp_strided *result);

/* Runs the job into `result`, if that fits. `written` is all that the call writes, which must lie
 * apart from the input. For a result on the GPU, `gpu_thread` is this thread's number in the call
 * (see gpu_calls.h). */
enum { HP_RESULT_ON_CPU = -1 };
bool hp_input_job_run(hp_input_job *self, const hp_strided *result, const hp_strided *written,
                      int gpu_thread);

/* The warnings, the error and the status outlive this. */
void hp_input_job_close(hp_input_job *self);

#endif
