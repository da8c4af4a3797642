/* Gives a chain the side inputs that it calls @NAME. */
#include <string.h>

#include "api/chain.h"
#include "api/input_job.h"
#include "api/tensors.h"
#include "core/serial.h"
#include "pipeline/side_input.h"

/* Gives the step options of its own, with a side input that can be filled in. */
static bool copy_options(hp_step *step, int64_t bytes, hp_arena *arena, hp_error *error)
{
    char *copy = hp_arena_alloc(arena, 1, bytes, error);
    if (!copy)
        return false;
    ptrdiff_t offset = (const char *)step->side_input - (const char *)step->options;
    step->options = memcpy(copy, step->options, bytes);
    step->side_input = (hp_array *)(void *)(copy + offset);
    return true;
}

static bool is_packed_fp32(const hp_strided *array)
{
    hp_merged_axes axes;
    hp_strided_merge(array, &axes);
    return array->type == HP_F32 && (uintptr_t)array->data % sizeof(float) == 0 &&
           axes.count == 1 && axes.stride[0] == sizeof(float);
}

/* Loads a tensor on the GPU as hp_side_input_load does one on the host. Returns it as fp32, or
 * fails the call. */
static halfpix_tensor *convert_on_gpu(halfpix_context *context, const hp_recipe *recipe,
                                      const halfpix_input *input, hp_subject subject)
{
    hp_recipe loading = {.dtype_given = true,
                         .dtype = HP_F32,
                         .unscaled = recipe->unscaled,
                         .strict = recipe->strict,
                         .format = &hp_raw_codec};
    hp_input_job job;
    hp_error *error = &job.job.error;
    halfpix_tensor *made = NULL;
    hp_strided array;
    if (hp_input_job_open(&job, context, &loading, input, false, NULL)) {
        job.status = HALFPIX_GPU_FAILED;
        made = hp_tensor_new(HP_F32, &job.dims, context->gpu, error);
    }
    if (!made || hp_tensor_import_result(made, context->gpu, &array, error) != HALFPIX_OK ||
        !hp_input_job_run(&job, &array, true)) {
        hp_call_fail(context, job.status, subject, error);
        halfpix_tensor_free(made);
        made = NULL;
    }
    hp_input_job_close(&job);
    return made;
}

static bool bind_step(halfpix_context *context, halfpix_chain *bound, hp_step *step,
                      const halfpix_input *input)
{
    hp_step_binding *binding = &bound->bindings[step - bound->recipe.steps];
    hp_subject subject = {step->side_input->file, -1, false};
    hp_source source;
    hp_strided array;
    hp_error error;
    halfpix_status status = hp_input_source(input, context->gpu, &source, &array, &error);
    if (status != HALFPIX_OK || !copy_options(step, binding->options_bytes, &bound->arena, &error))
        return hp_call_fail(context, status, subject, &error);

    bool on_gpu = hp_tensor_is_on_gpu(input->tensor);
    bool in_place = source.array && is_packed_fp32(&array);
    if (!in_place && !on_gpu) {
        hp_recipe recipe = bound->recipe;
        recipe.engine = context->engine;
        hp_warnings warnings;
        return hp_side_input_load(step, source, &recipe, &bound->arena, &warnings, &error)
                   ? hp_call_warn(context, subject, &warnings)
                   : hp_call_fail(context, HALFPIX_BAD_INPUT, subject, &error);
    }
    if (!in_place) {
        binding->converted = convert_on_gpu(context, &bound->recipe, input, subject);
        if (!binding->converted)
            return false;
        array.data = binding->converted->data;
    }
    step->side_input->data = (const float *)(const void *)array.data;
    step->side_input->dims = array.dims;
    step->side_input->serial = on_gpu ? HP_ON_DEVICE : hp_serial_next();
    return true;
}

/* A step whose name is not among the bindings stays as it is, and running it says so. */
static bool bind_steps(halfpix_context *context, halfpix_chain *bound, hp_step *steps,
                       const halfpix_binding *bindings, size_t count)
{
    for (hp_step *step = steps; step < steps + bound->recipe.step_count; step++) {
        const char *name = hp_step_binding_name(step);
        for (size_t i = 0; name && !step->side_input->serial && i < count; i++)
            if (!hp_call_needs(context, bindings[i].name, "bindings[i].name") ||
                (strcmp(bindings[i].name, name) == 0 &&
                 !bind_step(context, bound, step, &bindings[i].input)))
                return false;
    }
    return true;
}

halfpix_status halfpix_chain_bind(halfpix_context *context, const halfpix_chain *chain,
                                  const halfpix_binding *bindings, size_t count,
                                  halfpix_chain **bound)
{
    if (bound)
        *bound = NULL;
    if (!hp_call_begin(context) || !hp_call_needs(context, chain, "chain") ||
        (count && !hp_call_needs(context, bindings, "bindings")) ||
        !hp_call_needs(context, bound, "bound") || !bound)
        return hp_call_end(context);

    int step_count = chain->recipe.step_count;
    hp_arena arena = {0};
    hp_error error;
    halfpix_chain *made = hp_arena_alloc(&arena, 1, sizeof *made, &error);
    hp_step *steps = made ? hp_arena_alloc(&arena, step_count, sizeof *steps, &error) : NULL;
    hp_step_binding *own = steps ? hp_arena_alloc(&arena, step_count, sizeof *own, &error) : NULL;
    if (!own) {
        hp_arena_free(&arena);
        hp_call_fail(context, HALFPIX_NO_MEMORY, HP_NO_SUBJECT, &error);
        return hp_call_end(context);
    }
    for (int i = 0; i < step_count; i++) {
        steps[i] = chain->recipe.steps[i];
        own[i] = (hp_step_binding){chain->bindings[i].options_bytes};
    }
    *made = (halfpix_chain){chain->recipe, own, arena};
    made->recipe.serial = hp_serial_next();
    made->recipe.steps = steps;
    if (bind_steps(context, made, steps, bindings, count))
        *bound = made;
    else
        halfpix_chain_free(made);
    return hp_call_end(context);
}
