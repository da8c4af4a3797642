/* The calls that run chains on many inputs, into one tensor. */
#include <stdatomic.h>
#include <stdlib.h>

#include "api/chain.h"
#include "api/destination.h"
#include "api/input_job.h"
#include "api/tensors.h"
#include "pipeline/work_queue.h"

typedef struct {
    halfpix_context *context;
    const halfpix_chain *const *chains;
    bool one_chain; /* the first serves every input */
    const halfpix_input *inputs;
    size_t count;
    halfpix_status *outcomes; /* if not NULL, bad inputs are left out */

    hp_destination to;
    _Atomic int64_t failed;    /* an input that has failed the call; none after it is started */
    atomic_bool out_of_memory; /* there was no memory for a report */
} batch;

/* An input's error and warnings. Most inputs have none, and allocate no report. */
typedef struct {
    int64_t index;
    halfpix_status status;
    hp_error error;
    hp_warnings warnings;
} report;

static const hp_recipe *recipe_of(const batch *self, size_t index)
{
    return &self->chains[self->one_chain ? 0 : index]->recipe;
}

static hp_subject subject_of(const batch *self, int64_t index)
{
    return (hp_subject){self->inputs[index].path, index, true};
}

static bool begin(batch *self, const void *result)
{
    halfpix_context *context = self->context;
    hp_error error;
    if (!hp_call_begin(context))
        return false;
    if (self->count == 0 || self->count > HP_MAX_SAMPLES) {
        hp_error_set(&error, NULL, "a batch needs from 1 to 2^40 inputs, not %zu", self->count);
        return hp_call_fail(context, HALFPIX_BAD_ARGUMENT, HP_NO_SUBJECT, &error);
    }
    if (!hp_call_needs(context, self->chains, "chains") ||
        !hp_call_needs(context, self->inputs, "inputs") ||
        !hp_call_needs(context, result, "result"))
        return false;
    for (size_t i = 0; i < (self->one_chain ? 1 : self->count); i++) {
        if (!hp_call_needs(context, self->chains[i], self->one_chain ? "chain" : "chains[i]"))
            return false;
        if (recipe_of(self, i)->squeeze) {
            hp_error_set(&error, NULL,
                         "a batch keeps all its axes; take --squeeze out of the chain");
            return hp_call_fail(context, HALFPIX_BAD_CHAIN, HP_NO_SUBJECT, &error);
        }
    }
    for (size_t i = 0; self->outcomes && i < self->count; i++)
        self->outcomes[i] = HALFPIX_OK;
    return true;
}

/* A lack of memory or a wrong call says nothing about the input, so it ends the batch. */
static bool is_left_out(const batch *self, halfpix_status status, const hp_error *error)
{
    return self->outcomes && status == HALFPIX_BAD_INPUT && !error->out_of_memory;
}

static void fail_input(batch *self, int64_t index, halfpix_status status, const hp_error *error)
{
    if (is_left_out(self, status, error))
        hp_call_leave_out(self->context, subject_of(self, index), self->count, error);
    else
        hp_call_fail(self->context, status, subject_of(self, index), error);
    if (self->outcomes)
        self->outcomes[index] = error->out_of_memory ? HALFPIX_NO_MEMORY : status;
}

/* The plans of a chain that serves one input alone would only push others out of the cache. */
static bool open_input(const batch *self, hp_input_job *job, size_t index, int thread)
{
    const hp_recipe *recipe = recipe_of(self, index);
    bool alone = self->count > 1 && recipe != recipe_of(self, index ? index - 1 : 1);
    return hp_input_job_open(job, self->context, recipe, &self->inputs[index], true,
                             alone ? NULL : &self->context->plans[thread]);
}

/* The type and shape of the whole result, which follow from the first input that is not left out.
 * If all are, the result has no items. */
static bool describe(batch *self, hp_type *type, hp_dims *dims)
{
    *type = HP_F32;
    *dims = (hp_dims){1, {0}};
    for (size_t i = 0; i < self->count && !dims->size[0] && !self->context->status; i++) {
        hp_input_job job;
        if (open_input(self, &job, i, 0)) {
            *type = job.type;
            *dims = (hp_dims){job.dims.rank + 1, {(int64_t)self->count}};
            for (int axis = 0; axis < job.dims.rank; axis++)
                dims->size[axis + 1] = job.dims.size[axis];
        } else {
            fail_input(self, (int64_t)i, job.status, &job.job.error);
        }
        hp_input_job_close(&job);
    }
    return self->context->status == HALFPIX_OK;
}

static int admit(void *worker, int64_t bytes)
{
    return hp_work_queue_admit(worker, bytes);
}

static bool is_like_others(hp_input_job *job, const hp_strided *item)
{
    return hp_input_job_fits(job, item) ||
           hp_fail(&job->job.error,
                   "its result is %s of shape %s, but the first input's is %s of shape %s; make "
                   "them alike with resize, crop or pad, --channels and --dtype",
                   hp_type_name(job->type), hp_dims_text(&job->dims).text, hp_type_name(item->type),
                   hp_dims_text(&item->dims).text);
}

static void *run_input(void *context, hp_worker *worker)
{
    batch *self = context;
    int64_t index = worker->index;
    if (index > self->failed || self->out_of_memory || self->context->cancelled ||
        (self->outcomes && self->outcomes[index] != HALFPIX_OK))
        return NULL;
    hp_strided place = hp_destination_item(&self->to, index);
    hp_watcher watcher = {.admit = admit, .context = worker};
    hp_input_job job;
    bool ok = open_input(self, &job, index, worker->thread);
    job.job.watcher = &watcher;
    job.written = &self->to.given;
    /* The first input shows whether the caller's tensor is right, unless inputs may be bad. */
    ok = ok && ((index == 0 && !self->outcomes) || is_like_others(&job, &place)) &&
         hp_input_job_run(&job, &place, self->to.on_gpu);
    hp_input_job_close(&job);
    if (ok && job.job.warnings.count == 0)
        return NULL;
    if (!ok && !is_left_out(self, job.status, &job.job.error))
        self->failed = index;
    report *item = malloc(sizeof *item);
    if (item)
        *item = (report){index, ok ? HALFPIX_OK : job.status, job.job.error, job.job.warnings};
    else
        self->out_of_memory = true;
    return item;
}

/* Reports come in the inputs' order, so the failure that is kept is the first. */
static void end_input(void *context, void *result)
{
    batch *self = context;
    report *item = result;
    if (item && item->status != HALFPIX_OK)
        fail_input(self, item->index, item->status, &item->error);
    else if (item && self->context->status == HALFPIX_OK)
        hp_call_warn(self->context, subject_of(self, item->index), &item->warnings);
    free(item);
}

/* Inputs that are all on the GPU leave threads nothing to do, and no other thread can reach the
 * caller's own stream. */
static int threads_for(const batch *self)
{
    if (self->to.on_gpu && self->context->stream == HP_STREAM_PER_THREAD)
        return 1;
    for (size_t i = 0; i < self->count; i++)
        if (!hp_tensor_is_on_gpu(self->inputs[i].tensor))
            return self->context->engine.threads;
    return 1;
}

/* Fills the destination, and returns how many of its items are in use. */
static int64_t run_inputs(batch *self)
{
    halfpix_context *context = self->context;
    int64_t count = (int64_t)self->count, kept = 0;
    self->failed = count;
    for (int64_t i = 0; i < count; i++)
        if (!hp_destination_protect(&self->to, recipe_of(self, i), &self->inputs[i]))
            return 0;
    hp_work_queue_run(&(hp_work_list){.count = count,
                                      .pool = context->engine.pool,
                                      .threads = threads_for(self),
                                      .most_at_once = HP_MAX_THREADS,
                                      .work = run_input,
                                      .end = end_input,
                                      .context = self});
    if (hp_call_may_go_on(context) && self->out_of_memory) {
        hp_error error;
        (void)hp_fail_memory(&error, "out of memory");
        hp_call_fail(context, HALFPIX_NO_MEMORY, HP_NO_SUBJECT, &error);
    }
    for (int64_t i = 0; i < count && context->status == HALFPIX_OK; i++)
        if (!self->outcomes || self->outcomes[i] == HALFPIX_OK)
            kept += kept == i || hp_destination_move(&self->to, i, kept);
    return kept;
}

static halfpix_status describe_call(batch *self, halfpix_tensor *result)
{
    halfpix_context *context = self->context;
    hp_type type;
    hp_dims dims;
    if (begin(self, result) && describe(self, &type, &dims))
        *result = hp_tensor_export(type, &dims, context->gpu, context->shape, context->strides);
    return hp_call_end(context);
}

static halfpix_status run_into_call(batch *self, const halfpix_tensor *result)
{
    if (!begin(self, result) || !hp_destination_take(&self->to, self->context, result, false))
        return hp_call_end(self->context);
    const hp_dims *dims = &self->to.given.dims;
    if (dims->rank > 0 && dims->size[0] == (int64_t)self->count) {
        run_inputs(self);
    } else {
        hp_error error;
        hp_error_set(
            &error, NULL,
            "the result has shape %s, but its first axis must be %zu, the number of inputs",
            hp_dims_text(dims).text, self->count);
        hp_call_fail(self->context, HALFPIX_BAD_ARGUMENT, HP_NO_SUBJECT, &error);
    }
    hp_destination_end(&self->to);
    return hp_call_end(self->context);
}

static halfpix_status run_call(batch *self, halfpix_tensor **result)
{
    hp_type type;
    hp_dims dims;
    if (result)
        *result = NULL;
    if (begin(self, result) && result && describe(self, &type, &dims) &&
        hp_destination_make(&self->to, self->context, type, &dims)) {
        self->to.made->shape[0] = dims.size[0] ? run_inputs(self) : 0;
        *result = hp_destination_end(&self->to);
    }
    return hp_call_end(self->context);
}

halfpix_status halfpix_batch_describe(halfpix_context *context, const halfpix_chain *chain,
                                      const halfpix_input *inputs, size_t count,
                                      halfpix_tensor *result)
{
    return describe_call(&(batch){context, &chain, true, inputs, count}, result);
}

halfpix_status halfpix_batch_run_into(halfpix_context *context, const halfpix_chain *chain,
                                      const halfpix_input *inputs, size_t count,
                                      const halfpix_tensor *result)
{
    return run_into_call(&(batch){context, &chain, true, inputs, count}, result);
}

halfpix_status halfpix_batch_run(halfpix_context *context, const halfpix_chain *chain,
                                 const halfpix_input *inputs, size_t count, halfpix_tensor **result)
{
    return run_call(&(batch){context, &chain, true, inputs, count}, result);
}

halfpix_status halfpix_each_describe(halfpix_context *context, const halfpix_chain *const *chains,
                                     const halfpix_input *inputs, size_t count,
                                     halfpix_status *outcomes, halfpix_tensor *result)
{
    return describe_call(&(batch){context, chains, false, inputs, count, outcomes}, result);
}

halfpix_status halfpix_each_run_into(halfpix_context *context, const halfpix_chain *const *chains,
                                     const halfpix_input *inputs, size_t count,
                                     halfpix_status *outcomes, const halfpix_tensor *result)
{
    return run_into_call(&(batch){context, chains, false, inputs, count, outcomes}, result);
}

halfpix_status halfpix_each_run(halfpix_context *context, const halfpix_chain *const *chains,
                                const halfpix_input *inputs, size_t count, halfpix_status *outcomes,
                                halfpix_tensor **result)
{
    return run_call(&(batch){context, chains, false, inputs, count, outcomes}, result);
}
