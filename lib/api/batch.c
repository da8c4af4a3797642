/* The calls that run a chain on many inputs, into one tensor. */
#include <stdatomic.h>
#include <stdlib.h>

#include "api/chain.h"
#include "api/context.h"
#include "api/gpu_calls.h"
#include "api/input_job.h"
#include "api/tensors.h"
#include "pipeline/work_queue.h"

typedef struct {
    halfpix_context *context;
    hp_recipe recipe;
    const halfpix_input *inputs;
    int64_t count;
    hp_strided result, first_item;
    bool to_gpu;
    _Atomic int64_t failed; /* some input that has failed, or `count`; none after it is started */
    atomic_bool starved;    /* there was no memory for a report */
} batch;

/* What an input has to say. Most have nothing, and make none. */
typedef struct {
    int64_t index;
    halfpix_status status;
    hp_error error;
    hp_warnings warnings;
} report;

static hp_subject subject_of(const batch *self, int64_t index)
{
    return (hp_subject){self->inputs[index].path, index, true};
}

static bool begin(batch *self, halfpix_context *context, const halfpix_chain *chain,
                  const halfpix_input *inputs, size_t count, const void *result)
{
    hp_error error;
    if (!hp_call_begin(context))
        return false;
    if (count == 0 || count > HP_MAX_SAMPLES) {
        hp_error_set(&error, NULL, "a batch needs from 1 to 2^40 inputs, not %zu", count);
        hp_call_fail(context, HALFPIX_BAD_ARGUMENT, HP_NO_SUBJECT, &error);
        return false;
    }
    if (!hp_call_needs(context, chain, "chain") || !hp_call_needs(context, inputs, "inputs") ||
        !hp_call_needs(context, result, "result"))
        return false;
    if (chain->recipe.squeeze) {
        hp_error_set(&error, NULL, "a batch keeps all its axes; take --squeeze out of the chain");
        hp_call_fail(context, HALFPIX_BAD_CHAIN, HP_NO_SUBJECT, &error);
        return false;
    }
    *self = (batch){context, chain->recipe, inputs, (int64_t)count, .failed = (int64_t)count};
    self->recipe.engine = context->engine;
    return true;
}

/* The type and shape of the whole result, which follow from the first input. */
static bool describe(const batch *self, hp_type *type, hp_dims *dims)
{
    hp_input_job first;
    bool ok = hp_input_job_open(&first, &self->recipe, self->inputs, true, self->context->plans);
    if (ok) {
        *type = first.type;
        *dims = (hp_dims){first.dims.rank + 1, {self->count}};
        for (int i = 0; i < first.dims.rank; i++)
            dims->size[i + 1] = first.dims.size[i];
    } else {
        hp_call_fail(self->context, first.status, subject_of(self, 0), &first.job.error);
    }
    hp_input_job_close(&first);
    return ok;
}

static int admit(void *worker, int64_t bytes)
{
    return hp_work_queue_admit(worker, bytes);
}

static bool is_like_first(hp_input_job *input, const hp_strided *first)
{
    return hp_input_job_fits(input, first) ||
           hp_fail(&input->job.error,
                   "its result is %s of shape %s, but the first input's is %s of shape %s; make "
                   "them alike with resize, crop or pad, --channels and --dtype",
                   hp_type_name(input->type), hp_dims_text(&input->dims).text,
                   hp_type_name(first->type), hp_dims_text(&first->dims).text);
}

static void *run_input(void *context, hp_worker *worker)
{
    batch *self = context;
    int64_t index = worker->index;
    if (index > self->failed || self->starved || self->context->cancelled)
        return NULL;
    hp_strided place = self->first_item;
    if (place.data)
        place.data += index * self->result.stride[0];
    hp_watcher watcher = {.admit = admit, .context = worker};
    hp_input_job input;
    bool ok = hp_input_job_open(&input, &self->recipe, &self->inputs[index], true,
                                &self->context->plans[worker->thread]);
    input.job.watcher = &watcher;
    /* The first input shows whether the caller's tensor is right, and then it is the standard. */
    ok = ok && (index == 0 || is_like_first(&input, &place)) &&
         hp_input_job_run(&input, &place, &self->result,
                          self->to_gpu ? worker->thread : HP_RESULT_ON_CPU);
    hp_input_job_close(&input);
    if (ok && input.job.warnings.count == 0)
        return NULL;
    if (!ok)
        self->failed = index;
    report *said = malloc(sizeof *said);
    if (said)
        *said =
            (report){index, ok ? HALFPIX_OK : input.status, input.job.error, input.job.warnings};
    else
        self->starved = true;
    return said;
}

/* Reports come in the inputs' order, so the failure that is kept is the first. */
static void end_input(void *context, void *result)
{
    batch *self = context;
    report *said = result;
    if (said && said->status != HALFPIX_OK)
        hp_call_fail(self->context, said->status, subject_of(self, said->index), &said->error);
    else if (said && self->context->status == HALFPIX_OK)
        hp_call_warn(self->context, subject_of(self, said->index), &said->warnings);
    free(said);
}

/* Inputs that are all on the GPU leave threads nothing to do. */
static int threads_for(const batch *self)
{
    for (int64_t i = 0; i < self->count; i++)
        if (!hp_tensor_is_on_gpu(self->inputs[i].tensor))
            return self->recipe.engine.threads;
    return 1;
}

static void run_into(batch *self, const halfpix_tensor *result)
{
    hp_error error;
    hp_strided *all = &self->result;
    halfpix_status status =
        hp_tensor_import_result(result, self->recipe.engine.session, all, &error);
    if (status == HALFPIX_OK && (all->dims.rank == 0 || all->dims.size[0] != self->count)) {
        hp_error_set(&error, NULL,
                     "the result has shape %s, but its first axis must be %zu, the "
                     "number of inputs",
                     hp_dims_text(&all->dims).text, (size_t)self->count);
        status = HALFPIX_BAD_ARGUMENT;
    }
    if (status != HALFPIX_OK) {
        hp_call_fail(self->context, status, HP_NO_SUBJECT, &error);
        return;
    }
    self->first_item = (hp_strided){all->data, all->type, {all->dims.rank - 1}};
    for (int i = 1; i < all->dims.rank; i++) {
        self->first_item.dims.size[i - 1] = all->dims.size[i];
        self->first_item.stride[i - 1] = all->stride[i];
    }
    int threads = threads_for(self);
    self->to_gpu = hp_tensor_is_on_gpu(result);
    if (self->to_gpu && !hp_gpu_call_begin(self->context, threads))
        return;
    hp_work_queue_run(&(hp_work_list){.count = self->count,
                                      .pool = self->recipe.engine.pool,
                                      .threads = threads,
                                      .most_at_once = HP_MAX_THREADS,
                                      .work = run_input,
                                      .end = end_input,
                                      .context = self});
    if (self->to_gpu)
        hp_gpu_call_end(self->context);
    if (hp_call_may_go_on(self->context) && self->starved) {
        (void)hp_fail_memory(&error, "out of memory");
        hp_call_fail(self->context, HALFPIX_NO_MEMORY, HP_NO_SUBJECT, &error);
    }
}

halfpix_status halfpix_batch_describe(halfpix_context *context, const halfpix_chain *chain,
                                      const halfpix_input *inputs, size_t count,
                                      halfpix_tensor *result)
{
    batch self;
    hp_type type;
    hp_dims dims;
    if (begin(&self, context, chain, inputs, count, result) && describe(&self, &type, &dims))
        *result = hp_tensor_export(type, &dims, context->engine.session, context->shape,
                                   context->strides);
    return hp_call_end(context);
}

halfpix_status halfpix_batch_run_into(halfpix_context *context, const halfpix_chain *chain,
                                      const halfpix_input *inputs, size_t count,
                                      const halfpix_tensor *result)
{
    batch self;
    if (begin(&self, context, chain, inputs, count, result))
        run_into(&self, result);
    return hp_call_end(context);
}

halfpix_status halfpix_batch_run(halfpix_context *context, const halfpix_chain *chain,
                                 const halfpix_input *inputs, size_t count, halfpix_tensor **result)
{
    batch self;
    hp_type type;
    hp_dims dims;
    if (result)
        *result = NULL;
    if (!begin(&self, context, chain, inputs, count, result) || !describe(&self, &type, &dims) ||
        !result)
        return hp_call_end(context);
    hp_error error;
    halfpix_tensor *made = hp_tensor_new(type, &dims, context->engine.session, &error);
    if (made)
        run_into(&self, made);
    else
        hp_call_fail(context, HALFPIX_GPU_FAILED, HP_NO_SUBJECT, &error);
    if (context->status == HALFPIX_OK)
        *result = made;
    else
        halfpix_tensor_free(made);
    return hp_call_end(context);
}
