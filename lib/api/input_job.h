/* The job for one input of a call. It only reads the context, so any thread may run one. */
#ifndef HP_API_INPUT_JOB_H
#define HP_API_INPUT_JOB_H

#include "api/context.h"

typedef struct {
    hp_job job;            /* with the warnings, and the error after a failure */
    halfpix_status status; /* for that error */
    const halfpix_context *context;
    hp_recipe recipe; /* with the context's engine */
    bool opened;
    hp_strided array; /* the input, if it is a tensor */
    bool on_gpu;      /* that tensor is on a GPU */
    hp_source source;
    hp_type type; /* of the result */
    hp_dims dims;
    /* May be set after opening: all that the call writes, which must lie apart from the input. By
     * default that is the job's own result. */
    const hp_strided *written;
} hp_input_job;

/* Checks a caller's input and sets `source`, which points at `array` for a tensor. Returns the
 * status for the call. */
halfpix_status hp_input_source(const halfpix_input *input, const hp_gpu *gpu, hp_source *source,
                               hp_strided *array, hp_error *error);

/* Reads the input's header. Close the job whether or not this succeeds. */
bool hp_input_job_read_header(hp_input_job *self, const halfpix_context *context,
                              const hp_recipe *recipe, const halfpix_input *input);

/* The same, and plans the recipe for it. With `as_item`, the result's shape is that of one item of
 * a batch. `plans` may be NULL, or else serves no other job until this one is closed. */
bool hp_input_job_open(hp_input_job *self, const halfpix_context *context, const hp_recipe *recipe,
                       const halfpix_input *input, bool as_item, hp_plan_cache *plans);

/* Whether `result` has the shape and type that the job makes. */
bool hp_input_job_fits(const hp_input_job *self, const hp_strided *result);

/* Runs the job into `result`, if that fits. One that is `on_gpu` is only queued. */
bool hp_input_job_run(hp_input_job *self, const hp_strided *result, bool on_gpu);

/* Whether the job's input or a side input is on a GPU. If so, sets the error for a result that is
 * not. */
bool hp_input_job_needs_gpu(hp_input_job *self);

/* The warnings, the error and the status outlive this. */
void hp_input_job_close(hp_input_job *self);

#endif
