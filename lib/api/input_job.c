#include "api/input_job.h"

#include <inttypes.h>

#include "api/tensors.h"
#include "pipeline/gpu_job.h"
#include "pipeline/stack.h"

static bool find_source(hp_input_job *self, const halfpix_input *input, const hp_gpu_session *gpu)
{
    hp_error *error = &self->job.error;
    self->status = HALFPIX_BAD_ARGUMENT;
    if (!!input->path + !!input->bytes + !!input->tensor != 1)
        return hp_fail(error, "an input needs exactly one of `path`, `bytes` and `tensor`");
    if (input->bytes && input->size >= HP_TOO_LARGE)
        return hp_fail(error, "the input's `size` is more than any memory holds");
    self->source = (hp_source){.path = input->path,
                               .bytes = input->bytes,
                               .size = input->bytes ? (int64_t)input->size : 0};
    self->on_gpu = hp_tensor_is_on_gpu(input->tensor);
    if (!input->tensor)
        return true;
    self->source.array = &self->array;
    self->status = hp_tensor_import(input->tensor, "the input", gpu, &self->array, error);
    return self->status == HALFPIX_OK;
}

bool hp_input_job_open(hp_input_job *self, const hp_recipe *recipe, const halfpix_input *input,
                       bool as_item, hp_plan_cache *plans)
{
    hp_job *job = &self->job;
    job->warnings.count = 0;
    self->opened = find_source(self, input, recipe->engine.session);
    if (!self->opened)
        return false;
    self->status = HALFPIX_BAD_INPUT;
    if (!hp_job_open(job, recipe, self->source) || !hp_plan_cache_plan(plans, job, &hp_raw_codec))
        return false;
    self->type = job->chain.tensor.type;
    self->dims = as_item ? hp_stack_item_dims(job) : job->dims;
    if (as_item && hp_stack_items(job) != 1)
        return hp_fail(&job->error,
                       "it is a batch of %" PRId64 " already; run the chain on it by itself",
                       hp_stack_items(job));
    return true;
}

/* Whether writing `result` could change the input while it is being read. */
static bool overlaps_input(const hp_input_job *self, const hp_strided *result)
{
    hp_strided bytes = {(uint8_t *)self->source.bytes, HP_U8, {1, {self->source.size}}, {1}};
    return hp_strided_overlap(self->source.array ? self->source.array : &bytes, result);
}

bool hp_input_job_fits(const hp_input_job *self, const hp_strided *result)
{
    return result->type == self->type && hp_dims_equal(&result->dims, &self->dims);
}

bool hp_input_job_run(hp_input_job *self, const hp_strided *result, const hp_strided *written,
                      int gpu_thread)
{
    hp_error *error = &self->job.error;
    self->status = HALFPIX_BAD_ARGUMENT;
    if (!hp_input_job_fits(self, result))
        return hp_fail(error,
                       "its result is %s of shape %s, but the place for it is %s of shape %s; "
                       "give a place like the result, or set the size and type in the chain",
                       hp_type_name(self->type), hp_dims_text(&self->dims).text,
                       hp_type_name(result->type), hp_dims_text(&result->dims).text);
    if (overlaps_input(self, written))
        return hp_fail(error, "the result overlaps the input; give it memory of its own");
    if (self->on_gpu && gpu_thread == HP_RESULT_ON_CPU)
        return hp_fail(error, "the input is on a GPU, but the result is not; put it there too");
    self->status = HALFPIX_BAD_INPUT;
    if (gpu_thread == HP_RESULT_ON_CPU)
        return hp_job_write_array(&self->job, result);
    hp_gpu_job_outcome outcome =
        hp_gpu_job_write_array(&self->job, self->on_gpu, result, gpu_thread);
    if (outcome == HP_GPU_JOB_GPU_FAILED)
        self->status = HALFPIX_GPU_FAILED;
    return outcome == HP_GPU_JOB_QUEUED;
}

void hp_input_job_close(hp_input_job *self)
{
    if (self->opened)
        hp_job_close(&self->job);
}
