/* The calls that run a chain on one input. */
#include "api/chain.h"
#include "api/context.h"
#include "api/gpu_calls.h"
#include "api/input_job.h"
#include "api/tensors.h"

/* One such call. */
typedef struct {
    halfpix_context *context;
    hp_subject subject;
    hp_recipe recipe;
    hp_input_job input;
} call;

/* Plans the input's job. If that fails, the call is over, apart from hp_call_end. */
static bool begin(call *self, halfpix_context *context, const halfpix_chain *chain,
                  const halfpix_input *input, const void *result)
{
    if (!hp_call_begin(context) || !hp_call_needs(context, chain, "chain") ||
        !hp_call_needs(context, input, "input") || !hp_call_needs(context, result, "result"))
        return false;
    *self = (call){context, {input->path, 0, false}, chain->recipe};
    self->recipe.engine = context->engine;
    if (hp_input_job_open(&self->input, &self->recipe, input, false, context->plans))
        return true;
    hp_call_fail(context, self->input.status, self->subject, &self->input.job.error);
    hp_input_job_close(&self->input);
    return false;
}

static void run_job(call *self, const hp_strided *array, int gpu_thread)
{
    if (hp_input_job_run(&self->input, array, array, gpu_thread))
        hp_call_warn(self->context, self->subject, &self->input.job.warnings);
    else
        hp_call_fail(self->context, self->input.status, self->subject, &self->input.job.error);
}

static void run_into(call *self, const halfpix_tensor *result)
{
    halfpix_context *context = self->context;
    hp_strided array;
    hp_error error;
    halfpix_status status =
        hp_tensor_import_result(result, context->engine.session, &array, &error);
    if (status != HALFPIX_OK) {
        hp_call_fail(context, status, HP_NO_SUBJECT, &error);
    } else if (!hp_tensor_is_on_gpu(result)) {
        run_job(self, &array, HP_RESULT_ON_CPU);
    } else if (hp_gpu_call_begin(context, 1)) {
        run_job(self, &array, 0);
        hp_gpu_call_end(context);
    }
}

halfpix_status halfpix_describe(halfpix_context *context, const halfpix_chain *chain,
                                const halfpix_input *input, halfpix_tensor *result)
{
    call self;
    if (begin(&self, context, chain, input, result)) {
        *result = hp_tensor_export(self.input.type, &self.input.dims, context->engine.session,
                                   context->shape, context->strides);
        hp_input_job_close(&self.input);
    }
    return hp_call_end(context);
}

halfpix_status halfpix_run_into(halfpix_context *context, const halfpix_chain *chain,
                                const halfpix_input *input, const halfpix_tensor *result)
{
    call self;
    if (begin(&self, context, chain, input, result)) {
        run_into(&self, result);
        hp_input_job_close(&self.input);
    }
    return hp_call_end(context);
}

halfpix_status halfpix_run(halfpix_context *context, const halfpix_chain *chain,
                           const halfpix_input *input, halfpix_tensor **result)
{
    call self;
    if (result)
        *result = NULL;
    if (!begin(&self, context, chain, input, result) || !result)
        return hp_call_end(context);
    hp_error error;
    halfpix_tensor *made =
        hp_tensor_new(self.input.type, &self.input.dims, context->engine.session, &error);
    if (made)
        run_into(&self, made);
    else
        hp_call_fail(context, HALFPIX_GPU_FAILED, self.subject, &error);
    hp_input_job_close(&self.input);
    if (context->status == HALFPIX_OK)
        *result = made;
    else
        halfpix_tensor_free(made);
    return hp_call_end(context);
}
