/* Runs a planned job to where its result goes: a consumer, an array in memory, or a file. */
#include "codecs/array/spans.h"
#include "pipeline/carry.h"
#include "pipeline/job.h"
#include "pipeline/pages.h"
#include "pipeline/stages.h"

hp_dims hp_job_output_dims(const hp_job *job)
{
    hp_shape shape = job->chain.tensor.shape;
    return job->format->image ? hp_dims_from_shape(shape, shape.d > 1 || shape.n > 1 ? 5 : 3, false)
                              : job->dims;
}

static bool add_to_digest(void *digest, const hp_view *view, hp_range rows, hp_error *error)
{
    return hp_digest_add(digest, view, rows, error);
}

/* Runs a pipeline in which `result` is the stage that makes the output's rows. */
static bool run_to_output(hp_job *job, hp_pipeline *pipeline, hp_stage *result)
{
    if (!job->recipe->digest)
        return hp_job_run_pipeline(job, pipeline);
    hp_dims dims = hp_job_output_dims(job);
    hp_digest *digest =
        hp_digest_start(&job->chain.tensor, &dims, job->format->image, &job->arena, &job->error);
    if (!digest)
        return false;
    result->observer = (hp_row_consumer){add_to_digest, digest};
    bool ok = hp_job_run_pipeline(job, pipeline);
    job->digest = hp_digest_finish(digest);
    return ok;
}

static bool discard(void *state, const hp_view *view, hp_range rows, hp_error *error)
{
    (void)state, (void)view, (void)rows, (void)error;
    return true;
}

bool hp_job_drain(hp_job *job, hp_row_consumer *consumer, int64_t least_rows)
{
    if (!consumer && !job->sequence && hp_job_carries_pictures(job, job->format))
        return hp_pages_write(job, NULL, NULL);
    hp_row_consumer nobody = {discard, NULL};
    hp_pipeline pipeline;
    if (!hp_job_check_strict(job) || !hp_job_start_pipeline(job, NULL, NULL, &pipeline))
        return false;
    hp_stage *result = pipeline.last;
    return hp_stages_add_consumer(&pipeline, consumer ? consumer : &nobody, least_rows,
                                  &job->error) &&
           run_to_output(job, &pipeline, result);
}

static bool write_span(void *array, int64_t first, void *samples, int64_t count, hp_error *error)
{
    (void)error;
    hp_strided_write(array, first, samples, count);
    return true;
}

static bool write_to_array(void *state, const hp_view *view, hp_range rows, hp_error *error)
{
    hp_strided *array = state;
    hp_span_mover mover = {write_span, array, false, hp_dims_count(&array->dims)};
    return hp_spans_move(&mover, view, rows, error);
}

bool hp_job_write_array(hp_job *job, const hp_strided *array)
{
    /* Plans work straight in the caller's memory where its strides allow, and else on copies. */
    const hp_reader *reader = &job->reader;
    hp_view from, to;
    bool reads_in_place =
        job->chain.count && reader->array && hp_strided_view(reader->array, &reader->tensor, &from);
    bool writes_in_place = hp_strided_view(array, &job->chain.tensor, &to);
    hp_row_consumer copier = {write_to_array, (void *)array};
    hp_pipeline pipeline;
    return hp_job_check_strict(job) &&
           hp_job_start_pipeline(job, reads_in_place ? &from : NULL, writes_in_place ? &to : NULL,
                                 &pipeline) &&
           (writes_in_place || hp_stages_add_consumer(&pipeline, &copier, 1, &job->error)) &&
           hp_job_run_pipeline(job, &pipeline);
}

/* Fails if the output is to replace a file that holds more than it will. */
static bool check_extras(hp_job *job)
{
    const hp_reader *reader = &job->reader;
    if (!job->source.replaced || job->recipe->drop_extras)
        return true;
    bool expanded = reader->has_palette && hp_reader_result(reader)->shape.c > 1;
    const char *lost = reader->extras                             ? reader->extras
                       : hp_job_leaves_pictures(job)              ? "further pages or frames"
                       : reader->description.cmyk                 ? "CMYK inks, which become RGB"
                       : expanded && reader->options.keep_palette ? "its palette and its indices"
                                                                  : NULL;
    return !lost ||
           hp_fail(
               &job->error,
               "replacing it would lose %s; write the result to another file, or add --drop-extras",
               lost);
}

bool hp_job_write(hp_job *job, const hp_view *from, hp_output *output)
{
    hp_error *error = &job->error;
    if (!check_extras(job))
        return false;
    if (!job->sequence && hp_job_carries_pictures(job, job->format))
        return hp_pages_write(job, from, output);
    if (!hp_job_check_strict(job))
        return false;
    hp_writer writer = {
        .format = job->format,
        .options = hp_job_write_options(job),
        .tensor = job->chain.tensor,
        .dims = job->dims,
        .description = hp_carry_description(job),
        .applied_orientation = hp_job_orientation(job),
        .sequence = job->sequence,
        .warnings = &job->warnings,
        .output = output,
        .arena = &job->arena,
    };
    hp_pipeline pipeline;
    bool ok = hp_job_start_pipeline(job, from, NULL, &pipeline);
    hp_stage *result = pipeline.last;
    ok = ok && hp_writer_open(&writer, error) && hp_stages_add_writer(&pipeline, &writer, error) &&
         run_to_output(job, &pipeline, result);
    hp_writer_close(&writer);
    return ok;
}
