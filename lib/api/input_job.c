#include "api/input_job.h"

#include <inttypes.h>

#include "api/chain.h"
#include "api/tensors.h"
#include "pipeline/gpu_stage.h"
#include "pipeline/stack.h"

halfpix_status hp_input_source(const halfpix_input *input, const hp_gpu *gpu, hp_source *source,
                               hp_strided *array, hp_error *error)
{
    const char *mistake = !!input->path + !!input->bytes + !!input->tensor != 1
                              ? "an input needs exactly one of `path`, `bytes` and `tensor`"
                          : input->bytes && input->size >= HP_TOO_LARGE
                              ? "the input's `size` is more than any memory holds"
                              : NULL;
    if (mistake) {
        hp_error_set(error, NULL, "%s", mistake);
        return HALFPIX_BAD_ARGUMENT;
    }
    *source = (hp_source){.path = input->path,
                          .bytes = input->bytes,
                          .size = input->bytes ? (int64_t)input->size : 0,
                          .array = input->tensor ? array : NULL};
    return input->tensor ? hp_tensor_import(input->tensor, "the input", gpu, array, error)
                         : HALFPIX_OK;
}

static bool check_bound(const hp_recipe *recipe, hp_error *error)
{
    for (const hp_step *step = recipe->steps; step < recipe->steps + recipe->step_count; step++)
        if (step->side_input && !step->side_input->serial)
            return hp_fail(error,
                           "nothing is given for %s; bind an input to it, or for a file of that "
                           "name write ./%s",
                           step->side_input->file, step->side_input->file);
    return true;
}

bool hp_input_job_read_header(hp_input_job *self, const halfpix_context *context,
                              const hp_recipe *recipe, const halfpix_input *input)
{
    hp_job *job = &self->job;
    job->warnings.count = 0;
    self->context = context;
    self->recipe = *recipe;
    self->recipe.engine = context->engine;
    self->on_gpu = hp_tensor_is_on_gpu(input->tensor);
    self->written = NULL;
    self->status =
        check_bound(recipe, &job->error)
            ? hp_input_source(input, context->gpu, &self->source, &self->array, &job->error)
            : HALFPIX_BAD_ARGUMENT;
    self->opened = self->status == HALFPIX_OK;
    if (!self->opened)
        return false;
    self->status = HALFPIX_BAD_INPUT;
    return hp_job_open(job, &self->recipe, self->source);
}

bool hp_input_job_open(hp_input_job *self, const halfpix_context *context, const hp_recipe *recipe,
                       const halfpix_input *input, bool as_item, hp_plan_cache *plans)
{
    hp_job *job = &self->job;
    if (!hp_input_job_read_header(self, context, recipe, input) ||
        !(plans ? hp_plan_cache_plan(plans, job, recipe->format)
                : hp_job_plan(job, recipe->format)))
        return false;
    self->type = job->chain.tensor.type;
    self->dims = as_item ? hp_stack_item_dims(job) : job->dims;
    if (as_item && hp_stack_items(job) != 1)
        return hp_fail(&job->error,
                       "it is a batch of %" PRId64 " already; run the chain on it by itself",
                       hp_stack_items(job));
    return true;
}

bool hp_input_job_fits(const hp_input_job *self, const hp_strided *result)
{
    return result->type == self->type && hp_dims_equal(&result->dims, &self->dims);
}

bool hp_input_job_needs_gpu(hp_input_job *self)
{
    const char *what = self->on_gpu ? "the input" : NULL;
    for (int i = 0; i < self->recipe.step_count; i++) {
        const hp_array *side_input = self->recipe.steps[i].side_input;
        if (!what && side_input && side_input->serial == HP_ON_DEVICE)
            what = side_input->file;
    }
    if (!what)
        return false;
    self->status = HALFPIX_BAD_ARGUMENT;
    hp_error_set(&self->job.error, NULL,
                 "%s is on a GPU, but the result is not; put both in one place", what);
    return true;
}

static bool overlaps(const void *data, int64_t bytes, const hp_strided *written)
{
    return hp_strided_overlap(&(hp_strided){(uint8_t *)data, HP_U8, {1, {bytes}}, {1}}, written);
}

/* Whether writing could change the input or a side input while it is being read. */
static bool overlaps_input(const hp_input_job *self, const hp_strided *written)
{
    for (int i = 0; i < self->recipe.step_count; i++) {
        const hp_array *side = self->recipe.steps[i].side_input;
        if (side && overlaps(side->data, hp_dims_count(&side->dims) * sizeof(float), written))
            return true;
    }
    return self->source.array ? hp_strided_overlap(self->source.array, written)
                              : overlaps(self->source.bytes, self->source.size, written);
}

/* An input on the host is decoded whole, and sent as the first plan takes it, which for most images
 * is as bytes. */
static bool queue_on_gpu(hp_input_job *self, const hp_strided *result)
{
    hp_job *job = &self->job;
    const hp_reader *reader = &job->reader;
    const hp_chain *chain = &job->chain;
    if (self->on_gpu && chain->fork) {
        self->status = HALFPIX_UNSUPPORTED;
        return hp_fail(&job->error, "this model's tiles are cut on the CPU; move the input there");
    }
    hp_view whole;
    bool in_place = reader->array && hp_strided_view(reader->array, &reader->tensor, &whole);
    hp_pipeline pipeline = {.arena = &job->arena, .threads = 1};
    int done = 0;
    if (!hp_job_check_strict(job) ||
        (!self->on_gpu && !hp_job_start_reading(job, in_place ? &whole : NULL, &pipeline, &done)))
        return false;
    hp_gpu_stage *stage =
        hp_gpu_stage_add(&pipeline, self->context->gpu, done ? chain->plans + done : chain->plans,
                         chain->count - done, &job->error);
    if (!stage)
        return false;
    hp_gpu_work *work = &stage->work;
    if (self->on_gpu)
        work->input = (hp_gpu_data){.array = reader->array, reader->tensor};
    work->result = (hp_gpu_data){.array = result, chain->tensor};
    work->stream = self->context->stream;
    work->to_odd = reader->options.narrowing != HP_STAYS_WIDE;
    work->to_half = reader->options.narrowing == HP_LOADED_AS_HALF;
    if (!self->recipe.strict) /* counting samples would have to wait for the GPU */
        work->tallies = NULL;
    if (work->stream == HP_STREAM_PER_THREAD) { /* no other thread may run the stage */
        pipeline.threads = 1;
        pipeline.watcher = NULL;
    }
    bool ok = hp_job_run_pipeline(job, &pipeline);
    if (stage->failed)
        self->status = HALFPIX_GPU_FAILED;
    return ok;
}

bool hp_input_job_run(hp_input_job *self, const hp_strided *result, bool on_gpu)
{
    hp_error *error = &self->job.error;
    self->status = HALFPIX_BAD_ARGUMENT;
    if (!hp_input_job_fits(self, result))
        return hp_fail(error,
                       "its result is %s of shape %s, but the place for it is %s of shape %s; "
                       "give a place like the result, or set the size and type in the chain",
                       hp_type_name(self->type), hp_dims_text(&self->dims).text,
                       hp_type_name(result->type), hp_dims_text(&result->dims).text);
    if (overlaps_input(self, self->written ? self->written : result))
        return hp_fail(error, "the result overlaps the input; give it memory of its own");
    if (!on_gpu && hp_input_job_needs_gpu(self))
        return false;
    self->status = HALFPIX_BAD_INPUT;
    return on_gpu ? queue_on_gpu(self, result) : hp_job_write_array(&self->job, result);
}

void hp_input_job_close(hp_input_job *self)
{
    if (self->opened)
        hp_job_close(&self->job);
}
