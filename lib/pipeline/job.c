/* Opening and running a job. Its planning is in job_plan.c. */
#include "pipeline/job.h"

#include <string.h>

#include "codecs/array/spans.h"
#include "pipeline/stages.h"
#include "plan/opaque.h"

static bool only_converts(const hp_recipe *recipe)
{
    for (int i = 0; i < recipe->step_count; i++)
        if (!recipe->steps[i].any_shape)
            return false;
    return recipe->channels == HP_CHANNELS_KEEP;
}

static bool describe_fill(hp_job *job, const hp_read_options *options)
{
    hp_reader *reader = &job->reader;
    const hp_dims *dims = job->recipe->fill_dims;
    *reader = (hp_reader){.format = &hp_npy_codec,
                          .dims = *dims,
                          .flat = options->flat,
                          .orientation = 1,
                          .input.fd = -1};
    reader->tensor.type = job->recipe->dtype;
    if (!reader->flat && (dims->rank < 2 || dims->rank > 5 || hp_dims_count(dims) == 0))
        return hp_fail(&job->error, "shape %s is no image; write .npy without --layout",
                       hp_dims_text(dims).text);
    reader->tensor.shape =
        reader->flat ? hp_shape_flat(hp_dims_count(dims)) : hp_shape_from_dims(dims, false);
    /* A fill is an output like any other, with its last three axes for pixels. */
    hp_dims last = {.rank = 5, .size = {1, 1, 1, 1, 1}};
    for (int i = 1; i <= hp_min(dims->rank, dims->rank >= 5 ? 3 : 2); i++)
        last.size[5 - i] = dims->size[dims->rank - i];
    hp_shape pixels = dims->rank < 2 ? reader->tensor.shape : hp_shape_from_dims(&last, false);
    return hp_shape_check(&pixels, options->max_pixels, "output", &job->error) &&
           hp_samples_check(hp_dims_count(dims), "output", &job->error);
}

bool hp_job_open(hp_job *job, const hp_recipe *recipe, hp_source source)
{
    job->recipe = recipe;
    job->arena = (hp_arena){0};
    job->warnings.count = 0;
    memset(job->warnings.hinted, 0, sizeof job->warnings.hinted);
    job->watcher = NULL;
    bool to_array = recipe->format && !recipe->format->image;
    hp_read_options options = {
        .layout = recipe->input_layout,
        .unlimited = only_converts(recipe) && to_array,
        .max_pixels = recipe->max_pixels,
        .indexed = recipe->indexed,
        .to_srgb = recipe->to_srgb,
        .to_half = recipe->dtype_given && recipe->dtype == HP_F16,
        .keep_type = recipe->keep_type,
        .allow_truncated = recipe->allow_truncated,
        .thorough = recipe->strict,
        .keep_metadata = recipe->keep_metadata,
        .volume = recipe->volume,
        .tensor_name = recipe->tensor_name,
    };
    options.flat = options.unlimited && !recipe->input_layout && !recipe->layout;
    if (recipe->fill_dims)
        return describe_fill(job, &options);
    return hp_reader_open(&job->reader, source, &options, &job->arena, &job->warnings, &job->error);
}

void hp_job_close(hp_job *job)
{
    hp_reader_close(&job->reader);
    hp_arena_free(&job->arena);
}

/* Tells the reader what the `first` plan takes of its picture. Returns whether the reader's stages
 * can do all that the plan does. */
static bool narrow_reader(hp_reader *reader, const hp_plan *first)
{
    if (first->kind != HP_PLAN_CONVERT)
        return false;
    int64_t x = first->convert.x, y = first->convert.y;
    reader->wanted[HP_AXIS_W] = (hp_range){x, x + first->out.shape.w};
    reader->wanted[HP_AXIS_H] = (hp_range){y, y + first->out.shape.h};
    return reader->plan_ycbcr && !reader->recolour && first->out.type == first->in.type &&
           first->out.interleaved == first->in.interleaved;
}

bool hp_job_start_reading(hp_job *job, const hp_view *from, hp_pipeline *pipeline, int *plans_done)
{
    const hp_engine *engine = &job->recipe->engine;
    const hp_chain *chain = &job->chain;
    hp_error *error = &job->error;
    *pipeline = (hp_pipeline){.arena = chain->arena,
                              .pool = engine->pool,
                              .threads = engine->threads,
                              .band_bytes = engine->band_bytes,
                              .watcher = job->watcher};
    if (from && !hp_stages_add_tensor(pipeline, from, error))
        return false;
    bool reads = !from && job->reader.read;
    bool cropped = reads && chain->count && narrow_reader(&job->reader, chain->plans);
    *plans_done = cropped;
    if (reads && !hp_stages_add_reader(pipeline, &job->reader, engine->kernels, cropped, error))
        return false;
    if (!pipeline->last || !hp_type_is_opaque(pipeline->last->out.tensor.type))
        return true;
    hp_tensor parts = hp_opaque_cut(&pipeline->last->out.tensor);
    return hp_stages_add_opaque_copy(pipeline, &parts, error);
}

bool hp_job_start_pipeline(hp_job *job, const hp_view *from, const hp_view *to,
                           hp_pipeline *pipeline)
{
    const hp_engine *engine = &job->recipe->engine;
    const hp_chain *chain = &job->chain;
    hp_error *error = &job->error;
    int done;
    if (!hp_job_start_reading(job, from, pipeline, &done))
        return false;
    const hp_plan *plans = done ? chain->plans + done : chain->plans;
    int count = chain->count - done;
    if (!hp_type_is_opaque(chain->tensor.type))
        return hp_engine_add_plans(engine, pipeline, plans, count, to, error);
    return hp_engine_add_plans(engine, pipeline, plans, count, NULL, error) &&
           hp_stages_add_opaque_copy(pipeline, &chain->tensor, error) &&
           hp_engine_add_plans(engine, pipeline, NULL, 0, to, error);
}

bool hp_job_check_strict(hp_job *job)
{
    if (!job->recipe->strict || job->warnings.count == 0)
        return true;
    job->warnings.count = 0;
    return hp_fail(&job->error, "%.400s (an error under --strict)", job->warnings.text[0]);
}

bool hp_job_run_pipeline(hp_job *job, hp_pipeline *pipeline)
{
    return hp_pipeline_run(pipeline, &job->warnings, &job->error) && hp_job_check_strict(job);
}

bool hp_job_run_whole(hp_job *job, const hp_view *from, hp_view *to)
{
    const hp_tensor *result = &job->chain.tensor;
    hp_pipeline pipeline;
    return (to->data ||
            hp_view_alloc(to, result, hp_tensor_rows(result), &job->arena, &job->error)) &&
           hp_job_start_pipeline(job, from, to, &pipeline) && hp_job_run_pipeline(job, &pipeline);
}

hp_dims hp_job_output_dims(const hp_job *job)
{
    hp_shape shape = job->chain.tensor.shape;
    return job->format->image ? hp_dims_from_shape(shape, shape.d > 1 ? 5 : 3, false) : job->dims;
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

bool hp_job_store(hp_job *job, const hp_strided *array)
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

bool hp_job_plan_as_stored(hp_job *job, hp_recipe *recipe)
{
    hp_type type = hp_reader_result(&job->reader)->type;
    /* Levels that do not fill their type would be stretched and rounded. */
    bool levels =
        hp_type_is_levels(type) && (recipe->unscaled || !hp_reader_short_range(&job->reader));
    recipe->depth = levels ? 8 * hp_type_bytes(type) : 0;
    recipe->keep_type |= type == HP_BF16;
    return hp_job_plan(job, &hp_raw_codec);
}

/* PNG requires an entry for every index, so those that steps may have brought in get black. */
static hp_palette output_palette(const hp_job *job)
{
    hp_palette palette = {0};
    const hp_tensor *tensor = &job->chain.tensor;
    if (job->format->palette && job->reader.palette.entries && tensor->shape.c == 1 &&
        tensor->type == HP_U8) {
        float level = job->chain.added_level;
        palette = job->reader.palette;
        palette.entries = (int)hp_max(palette.entries, level < 255 ? (int)(level + 1.5f) : 256);
    }
    return palette;
}

/* Whoever asks a format that has palettes for 16 bits has chosen to do without one. */
static void warn_of_lost_palette(hp_job *job)
{
    const hp_codec *format = job->format;
    if (format->image && job->chain.tensor.shape.c == 1 &&
        !(format->palette && job->recipe->depth == 16))
        hp_warn(&job->warnings, "%s%s holds no palette, so only the indices are written; %s",
                format->title, format->palette ? " of floats" : "",
                format->palette ? "--depth 8 would keep it" : "PNG would keep it");
}

bool hp_job_write(hp_job *job, const hp_view *from, hp_output *output)
{
    static const hp_colour no_colour;
    hp_error *error = &job->error;
    hp_palette palette = output_palette(job);
    bool lost_palette = job->reader.palette.entries && !palette.entries;
    if (lost_palette)
        warn_of_lost_palette(job);
    if (!hp_job_check_strict(job))
        return false;
    hp_writer writer = {
        .format = job->format,
        .options = hp_job_write_options(job),
        .tensor = job->chain.tensor,
        .dims = job->dims,
        .alpha = job->chain.alpha,
        .premultiplied = job->premultiplied,
        .colour = job->chain.recoloured || lost_palette ? &no_colour : &job->reader.colour,
        .palette = &palette,
        .metadata = job->recipe->keep_metadata ? &job->reader.metadata : NULL,
        .applied_orientation = job->recipe->orient ? job->reader.orientation : 1,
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
