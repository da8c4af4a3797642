/* Opens a job, and builds and runs its pipelines. See also job_load.c, job_store.c and
 * job_output.c. */
#include "pipeline/job.h"

#include <string.h>

#include "codecs/colour/colour.h"
#include "pipeline/stages.h"
#include "plan/opaque.h"
#include "plan/palette.h"
#include "steps/stitch.h"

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
                          .description.orientation = 1,
                          .input.fd = -1};
    reader->tensor.type = reader->description.stored_type = job->recipe->dtype;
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

/* Whether the palette can be kept in `format`, with an entry for each of the steps' borders. */
static bool palette_fits(const hp_job *job, const hp_codec *format)
{
    const hp_recipe *recipe = job->recipe;
    hp_palette palette = job->reader.description.palette;
    bool has_hole =
        job->reader.description.hole.kind && !recipe->keep_values; /* the usual border */
    for (int i = 0; i < recipe->step_count; i++) {
        const hp_values *border = recipe->steps[i].border;
        if (border && (border->count || !has_hole) &&
            hp_palette_entry(&palette, border->at, border->count, hp_recipe_white(recipe)) < 0)
            return false;
    }
    return format->carries &
           (palette.alpha_entries ? HP_CARRIES_PALETTE_ALPHA : HP_CARRIES_PALETTE);
}

/* The steps do not know its colours, so they could not find the entry for a --value. */
static bool can_keep_long_palette(const hp_recipe *recipe)
{
    for (int i = 0; i < recipe->step_count; i++)
        if (recipe->steps[i].border && recipe->steps[i].border->count)
            return false;
    return !recipe->depth && (!recipe->format || recipe->format == &hp_tiff_codec);
}

/* Has the reader convert the colours that the output's format could not carry. */
static bool fit_colours(hp_job *job)
{
    const hp_recipe *recipe = job->recipe;
    hp_reader *reader = &job->reader;
    const hp_codec *format =
        recipe->format ? recipe->format : hp_codec_for_result(reader->format, false);
    if (!reader->format->image || !format->image || recipe->read.indexed)
        return true;
    if (reader->description.palette.entries && !palette_fits(job, format) &&
        !hp_colour_expand_palette(reader, &job->error))
        return false;
    int channels = recipe->channels == HP_CHANNELS_GRAY  ? 1
                   : recipe->channels == HP_CHANNELS_BGR ? -1
                   : recipe->channels                    ? 3
                                                         : 0;
    return recipe->keep_values || recipe->unscaled ||
           hp_colour_fit(reader, format, channels, &job->error);
}

/* An array of tiles keeps its type through stitch, unless they overlap and are blended. */
static void fit_tiles(hp_job *job)
{
    const hp_step *first = job->recipe->steps;
    hp_tensor *tiles = &job->reader.tensor;
    if (hp_type_is_opaque(tiles->type) && !job->reader.format->image && job->recipe->step_count &&
        first->plan == hp_stitch_plan_step && hp_stitch_blends(first->options, tiles->shape))
        tiles->type = HP_F32;
}

bool hp_job_open(hp_job *job, const hp_recipe *recipe, hp_source source)
{
    job->recipe = recipe;
    job->arena = (hp_arena){0};
    job->format = NULL;
    job->warnings.count = 0;
    job->warnings.failure[0] = '\0';
    memset(job->warnings.hinted, 0, sizeof job->warnings.hinted);
    job->watcher = NULL;
    job->source = source;
    job->sequence = NULL;
    bool to_array = recipe->format && !recipe->format->image;
    hp_read_options options = recipe->read;
    options.unlimited = only_converts(recipe) && to_array;
    if (recipe->format && !recipe->keep_type)
        options.kept_types &= recipe->format->types;
    options.keep_palette &= !recipe->format || recipe->format->carries & HP_CARRIES_PALETTE;
    options.keep_long_palette = options.keep_palette && can_keep_long_palette(recipe);
    options.keep_native = !to_array || source.replaced;
    options.find_extras = source.replaced;
    options.keep_metadata |= source.replaced;
    options.flat = options.unlimited && !recipe->read.layout && !recipe->layout;
    if (recipe->fill_dims)
        return describe_fill(job, &options);
    if (!hp_reader_open(&job->reader, source, &options, &job->arena, &job->warnings, &job->error))
        return false;
    fit_tiles(job);
    return fit_colours(job);
}

void hp_job_close(hp_job *job)
{
    hp_reader_close(&job->reader);
    hp_arena_free(&job->arena);
}

/* If the `first` plan is a crop, tells the reader which part it needs. Returns whether the
 * reader's stages then do all that the plan would. */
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
    if (chain->fork && !(from = hp_job_run_fork(job, from)))
        return false;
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
    hp_tensor parts = hp_opaque_split(&pipeline->last->out.tensor);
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
           (chain->keeps_type ? hp_stages_add_opaque_copy
                              : hp_stages_add_encoding)(pipeline, &chain->tensor, error) &&
           hp_engine_add_plans(engine, pipeline, NULL, 0, to, error);
}

static void warn_of_pictures(hp_job *job)
{
    if (job->reader.compose)
        hp_warn(&job->warnings, "it is animated; only its first frame is read; --frames reads them "
                                "all, and a WebP output keeps them");
    else if (job->reader.format->find_page)
        hp_warn(&job->warnings, "it has more pages, and only the first is read; add --frames or "
                                "--volume to read them all");
}

bool hp_job_check_strict(hp_job *job)
{
    if (job->source.all_wanted && job->reader.unread_pictures)
        return hp_fail(&job->error,
                       "halfpix cannot read %s; leave out --frames for the first picture alone, or "
                       "split the file with another program",
                       job->reader.extras);
    if (hp_job_leaves_pictures(job))
        warn_of_pictures(job);
    if (job->warnings.failure[0])
        return hp_fail(&job->error, "%s", job->warnings.failure);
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
