/* The calls that take one input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/chain.h"
#include "api/destination.h"
#include "api/input_job.h"
#include "api/tensors.h"

static bool begin(halfpix_context *context, const halfpix_chain *chain, const halfpix_input *input,
                  const void *result)
{
    return hp_call_begin(context) && hp_call_needs(context, chain, "chain") &&
           hp_call_needs(context, input, "input") && hp_call_needs(context, result, "result");
}

/* Reports on the job, closes it, and ends the call. */
static halfpix_status end(halfpix_context *context, hp_input_job *job, const halfpix_input *input,
                          bool ok)
{
    if (!ok)
        hp_call_fail(context, job->status, (hp_subject){input->path}, &job->job.error);
    hp_input_job_close(job);
    return hp_call_end(context);
}

halfpix_status halfpix_size(halfpix_context *context, const halfpix_input *input, int64_t *width,
                            int64_t *height)
{
    if (!hp_call_begin(context) || !hp_call_needs(context, input, "input") ||
        !hp_call_needs(context, width, "width") || !hp_call_needs(context, height, "height"))
        return hp_call_end(context);
    hp_input_job job;
    hp_recipe any_size = {.read = {.max_pixels = HP_MAX_SAMPLES, .allow_truncated = true}};
    bool ok = hp_input_job_read_header(&job, context, &any_size, input);
    if (ok) {
        const hp_reader *reader = &job.job.reader;
        bool turned = reader->description.orientation > 4; /* by a quarter, in EXIF */
        *(turned ? height : width) = reader->tensor.shape.w;
        *(turned ? width : height) = reader->tensor.shape.h;
    }
    return end(context, &job, input, ok);
}

halfpix_status halfpix_describe_geometry(halfpix_context *context, const halfpix_chain *chain,
                                         const halfpix_input *input, halfpix_tensor *result,
                                         halfpix_geometry *geometry)
{
    if (!begin(context, chain, input, result) || !hp_call_needs(context, geometry, "geometry"))
        return hp_call_end(context);
    hp_input_job job;
    hp_recipe recipe = chain->recipe;
    recipe.read.allow_truncated = true; /* the start of a file will do */
    bool ok = hp_input_job_open(&job, context, &recipe, input, false, context->plans);
    if (ok) {
        *result =
            hp_tensor_export(job.type, &job.dims, context->gpu, context->shape, context->strides);
        const hp_chain *planned = &job.job.chain;
        hp_matrix matrix = hp_chain_matrix(planned, HP_EVERY_ITEM);
        *geometry =
            (halfpix_geometry){.grid = {planned->grid[HP_AXIS_H], planned->grid[HP_AXIS_W]}};
        memcpy(geometry->matrix, matrix.at, sizeof matrix.at);
    }
    return end(context, &job, input, ok);
}

halfpix_status halfpix_describe(halfpix_context *context, const halfpix_chain *chain,
                                const halfpix_input *input, halfpix_tensor *result)
{
    return halfpix_describe_geometry(context, chain, input, result, &(halfpix_geometry){0});
}

static bool run(hp_input_job *job, const halfpix_input *input, hp_destination *to)
{
    job->written = &to->given;
    return hp_destination_protect(to, &job->recipe, input) &&
           hp_input_job_run(job, &to->array, to->on_gpu) &&
           hp_call_warn(to->context, (hp_subject){input->path}, &job->job.warnings);
}

/* Runs the chain into the `given` tensor, or if that is NULL into a new one. */
static halfpix_status run_call(halfpix_context *context, const halfpix_chain *chain,
                               const halfpix_input *input, const halfpix_tensor *given,
                               halfpix_tensor **made)
{
    hp_input_job job;
    hp_destination to;
    bool planned = hp_input_job_open(&job, context, &chain->recipe, input, false, context->plans);
    if (planned && (given ? hp_destination_take(&to, context, given, true)
                          : hp_destination_make(&to, context, job.type, &job.dims))) {
        if (!run(&job, input, &to) && context->status == HALFPIX_OK)
            hp_call_fail(context, job.status, (hp_subject){input->path}, &job.job.error);
        *made = hp_destination_end(&to);
    }
    return end(context, &job, input, planned);
}

halfpix_status halfpix_run_into(halfpix_context *context, const halfpix_chain *chain,
                                const halfpix_input *input, const halfpix_tensor *result)
{
    halfpix_tensor *none;
    return begin(context, chain, input, result) ? run_call(context, chain, input, result, &none)
                                                : hp_call_end(context);
}

halfpix_status halfpix_run(halfpix_context *context, const halfpix_chain *chain,
                           const halfpix_input *input, halfpix_tensor **result)
{
    if (result)
        *result = NULL;
    return begin(context, chain, input, result) && result
               ? run_call(context, chain, input, NULL, result)
               : hp_call_end(context);
}

/* The format that is written and has this name or extension. Otherwise fails the call. */
static const hp_codec *find_format(halfpix_context *context, const char *name)
{
    char file[32];
    snprintf(file, sizeof file, "x.%s", name + (name[0] == '.'));
    const hp_codec *format = hp_codec_named(name), *by_extension = hp_codec_of_extension(file);
    if (!format && by_extension)
        format = hp_codec_named(by_extension->name);
    if (!format) {
        hp_error error;
        hp_error_set(&error, NULL, "'%.100s' is no format that is written; choose one of %s", name,
                     hp_codecs_written_extensions().text);
        hp_call_fail(context, HALFPIX_BAD_ARGUMENT, HP_NO_SUBJECT, &error);
    }
    return format;
}

halfpix_status halfpix_encode(halfpix_context *context, const halfpix_chain *chain,
                              const halfpix_input *input, const char *format, halfpix_tensor **file)
{
    if (file)
        *file = NULL;
    if (!begin(context, chain, input, file) || !hp_call_needs(context, format, "format") || !file)
        return hp_call_end(context);
    hp_recipe recipe = chain->recipe;
    recipe.format = find_format(context, format);
    if (!recipe.format)
        return hp_call_end(context);

    hp_input_job job;
    hp_buffer buffer = HP_EMPTY_BUFFER;
    hp_output output = hp_output_to_buffer(&buffer, NULL);
    bool ok = hp_input_job_open(&job, context, &recipe, input, false, context->plans) &&
              !hp_input_job_needs_gpu(&job) && hp_job_write(&job.job, NULL, &output);
    if (ok && hp_call_warn(context, (hp_subject){input->path}, &job.job.warnings))
        ok = (*file = hp_tensor_of_bytes(buffer.data, buffer.size, &job.job.error));
    else
        free(buffer.data);
    return end(context, &job, input, ok);
}
