/* Plans a job: what turns a file's rows into the user's tensor, and that into an output's rows. */
#include <inttypes.h>

#include "pipeline/job.h"
#include "plan/blending.h"
#include "plan/opaque.h"
#include "plan/orient.h"
#include "steps/resize.h"

enum { HALF_EXACT_LEVELS = 2048 };

/* Lets the reader shrink the image for as long as it stays twice the first step's result. */
static void reduce_input(hp_job *job, int orientation)
{
    hp_chain *chain = &job->chain;
    hp_shape stored = chain->tensor.shape, upright = stored;
    if (hp_orient_transposes(orientation)) {
        upright.w = stored.h;
        upright.h = stored.w;
    }
    hp_shape out = hp_resize_shape(job->recipe->steps[0].options, upright);
    int factor = hp_reader_reduce(&job->reader, hp_min(upright.w / out.w, upright.h / out.h) / 2);
    if (factor == 1)
        return;
    chain->tensor = *hp_reader_result(&job->reader);
    chain->reduced[HP_AXIS_W] = (hp_reduction){factor, stored.w};
    chain->reduced[HP_AXIS_H] = (hp_reduction){factor, stored.h};
}

/* Divides levels that do not fill their type by their own largest. */
static bool scale_short_levels(hp_job *job, hp_type type)
{
    hp_chain *chain = &job->chain;
    int range = hp_reader_short_range(&job->reader);
    if (!range || chain->unscaled)
        return true;
    if (!hp_chain_convert(chain, type, false, &job->error))
        return false;
    chain->plans[chain->count - 1].convert.in_range = (float)range;
    return true;
}

/* Lays the image over `colour`, and drops its alpha. */
static bool flatten(hp_job *job, hp_values colour, float opaque)
{
    hp_chain *chain = &job->chain;
    bool weighted = chain->alpha && chain->premultiplied;
    return (!weighted || hp_blending_weight(chain, false, &job->error)) &&
           hp_blending_flatten(chain, colour, opaque, &job->error);
}

/* The value of an alpha sample through which nothing shows. */
static float opaque_alpha(const hp_job *job)
{
    hp_type type = job->reader.tensor.type;
    int range = hp_reader_short_range(&job->reader);
    if (!job->chain.unscaled || !hp_type_is_levels(type))
        return 1;
    return range ? (float)range : hp_type_max(type);
}

/* Works in fp32 from the file's own levels, so that an fp16 tensor is rounded once. */
static bool lay_over_background(hp_job *job, hp_values colour)
{
    hp_chain *chain = &job->chain;
    hp_error *error = &job->error;
    if (!chain->alpha || colour.count == 0)
        return true;
    if (colour.count == 3 && colour.at[0] == colour.at[1] && colour.at[1] == colour.at[2])
        colour.count = 1;
    for (int i = 0; i < colour.count; i++)
        job->warnings.hinted[HP_HINT_BACKGROUND_IN_LEVELS] |=
            hp_chain_looks_like_level(chain, (float)colour.at[i]);
    hp_type dtype = chain->dtype;
    chain->dtype = HP_F32;
    bool ok = (colour.count == 1 || hp_channels_plan(chain, HP_CHANNELS_RGBA, error)) &&
              flatten(job, colour, opaque_alpha(job));
    chain->dtype = dtype;
    return ok && hp_chain_convert(chain, dtype, false, error);
}

/* Whether the samples are whole numbers that stand for themselves. */
static bool holds_labels(const hp_job *job)
{
    hp_type stored = job->reader.description.stored_type;
    if (job->recipe->read.indexed)
        return true;
    return hp_type_kind(stored) != 'f' &&
           (!hp_type_is_levels(stored) || (job->recipe->unscaled && !job->reader.format->image));
}

bool hp_job_plan_loading(hp_job *job)
{
    const hp_recipe *recipe = job->recipe;
    const hp_reader *reader = &job->reader;
    const hp_tensor *source = hp_reader_result(reader);
    bool image = reader->format->image;
    hp_chain *chain = &job->chain;
    *chain = (hp_chain){
        .tensor = hp_type_is_opaque(source->type) ? hp_opaque_cut(source) : *source,
        .dtype = recipe->dtype_given      ? recipe->dtype
                 : source->type == HP_F16 ? HP_F16
                                          : HP_F32,
        .rank = reader->flat ? 2 : reader->dims.rank,
        .channels_last = reader->channels_last,
        .unscaled = recipe->unscaled,
        .keeps_type = recipe->keep_type,
        .kept = source->type,
        .labels = holds_labels(job),
        .unit_range = hp_type_is_levels(source->type) && !recipe->unscaled,
        .alpha = reader->description.alpha,
        .premultiplied = reader->description.premultiplied,
        .straight_alpha = recipe->straight_alpha || reader->description.premultiplied,
        .max_pixels =
            !image && (reader->flat || reader->options.unlimited) ? 0 : recipe->read.max_pixels,
        .warnings = &job->warnings,
        .transform = {{.scale = 1}, {.scale = 1}},
        .arena = &job->arena,
    };
    int orientation = recipe->orient ? reader->description.orientation : 1;
    if (recipe->fast_decode)
        reduce_input(job, orientation);
    int range = hp_reader_short_range(reader);
    if (source->type == HP_U16 && chain->dtype == HP_F16 && (!range || range > HALF_EXACT_LEVELS))
        hp_warn(&job->warnings, "fp16 keeps only 11 bits of its 16-bit samples; load it as fp32");
    bool stays_wide = range && !chain->unscaled && chain->alpha && recipe->background.count;
    if (!scale_short_levels(job, stays_wide ? HP_F32 : chain->dtype))
        return false;
    hp_type type = hp_type_is_levels(chain->tensor.type) ? chain->tensor.type : chain->dtype;
    return (stays_wide || hp_chain_convert(chain, type, false, &job->error)) &&
           hp_orient_plan(chain, orientation, &job->error) &&
           lay_over_background(job, recipe->background) &&
           hp_channels_plan(chain, recipe->channels, &job->error);
}

/* Only conversions know bf16, so all else gets those values as fp32. */
static bool widen_bf16(hp_job *job)
{
    hp_chain *chain = &job->chain;
    return chain->tensor.type != HP_BF16 || hp_chain_convert(chain, HP_F32, false, &job->error);
}

bool hp_job_plan_steps(hp_job *job)
{
    for (int i = 0; i < job->recipe->step_count; i++) {
        const hp_step *step = &job->recipe->steps[i];
        if (!widen_bf16(job) || !step->plan(&job->chain, step->options, &job->error))
            return false;
    }
    return true;
}

/* An image that holds both kinds has floats if the input had, or if the chain makes a tensor. */
static hp_type stored_type(const hp_job *job)
{
    const hp_codec *format = job->format;
    const hp_recipe *recipe = job->recipe;
    hp_type loaded = job->reader.tensor.type, dtype = job->chain.dtype;
    if (recipe->depth)
        return recipe->depth == 16 ? HP_U16 : HP_U8;
    if (!format->image)
        return job->chain.tensor.type == HP_BF16 ? HP_BF16 : dtype;
    bool floats =
        !(format->types & HP_LEVEL_TYPES) || !hp_type_is_levels(loaded) || recipe->makes_tensor;
    if (floats && format->types & HP_FLOAT_TYPES)
        return hp_codec_stores(format, dtype) ? dtype : HP_F32;
    return loaded == HP_U16 && hp_codec_stores(format, HP_U16) ? HP_U16 : HP_U8;
}

static bool holds_channels(const hp_codec *format, int64_t channels)
{
    return !format->channels || (channels < 32 && format->channels & HP_BIT(channels));
}

hp_write_options hp_job_write_options(const hp_job *job)
{
    hp_write_options options = job->recipe->write;
    options.lossless |= job->reader.lossless && !job->recipe->write.quality_given;
    return options;
}

static bool check_type(hp_job *job)
{
    const hp_codec *format = job->format;
    const hp_recipe *recipe = job->recipe;
    hp_write_options options = hp_job_write_options(job);
    bool loses = hp_codec_loses(format, &options);
    if (loses && format->takes & HP_TAKES_LOSSLESS &&
        (job->chain.keeps_type || recipe->read.indexed))
        return hp_fail(&job->error, "lossy %s would change the labels; add --lossless, or -f png",
                       format->title);
    if (job->chain.keeps_type && !hp_codec_stores(format, job->chain.kept))
        return hp_fail(&job->error,
                       "%s cannot hold the %s that --keep-type keeps; write %s instead",
                       format->title, hp_type_name(job->chain.kept),
                       job->chain.kept == HP_BF16 ? "safetensors or raw" : ".npy");
    if (job->chain.keeps_type && loses)
        return hp_fail(&job->error, "%s would change the values that --keep-type keeps; add -f png",
                       format->title);
    if (recipe->read.indexed && loses)
        return hp_fail(&job->error, "%s cannot hold --indexed labels; add -f png", format->title);
    if (recipe->depth && !hp_codec_stores(format, stored_type(job)))
        return hp_fail(&job->error, "%s cannot hold --depth %d; add -f png", format->title,
                       recipe->depth);
    if (stored_type(job) == HP_BF16 && !hp_codec_stores(format, HP_BF16))
        return hp_fail(&job->error, "%s has no bf16; write safetensors or raw", format->title);
    return true;
}

/* Checks the result against what an image format holds, and flattens alpha if it holds none. */
static bool fit_to_image(hp_job *job)
{
    const hp_codec *format = job->format;
    hp_chain *chain = &job->chain;
    hp_shape shape = hp_chain_shape(chain);
    bool levels = hp_type_is_levels(chain->keeps_type ? chain->kept : stored_type(job));
    job->warnings.hinted[HP_HINT_CLIPPED_IMAGE] |= chain->normalized && levels;
    if (shape.n > 1 || (shape.d > 1 && !format->volumes) || (shape.c > 4 && format->channels))
        return hp_fail(
            &job->error,
            "the result has shape %s, but an image is one picture%s; write .npy instead%s",
            hp_chain_shape_text(chain).text, format->channels ? " of 1 to 4 channels" : "",
            shape.n > 1   ? ", or add --split"
            : shape.d > 1 ? ", or a TIFF"
                          : "");
    if (format->max_side && hp_max(shape.w, shape.h) > format->max_side)
        return hp_fail(&job->error,
                       "the result of %" PRId64 "x%" PRId64
                       " has a side over %s's limit of %" PRId64 "; write PNG instead",
                       shape.w, shape.h, format->title, format->max_side);
    if (holds_channels(format, shape.c))
        return true;
    /* As levels, a second or fourth channel is alpha. As floats it may be any data. */
    if (shape.c % 2 || !holds_channels(format, shape.c - 1) || !(levels || chain->alpha) ||
        chain->keeps_type)
        return hp_fail(&job->error,
                       "the result has shape %s, but %s does not hold %" PRId64
                       " channel%s; write .npy instead",
                       hp_chain_shape_text(chain).text, format->title, shape.c,
                       shape.c == 1 ? "" : "s");
    hp_warn(&job->warnings, "%s has no alpha, so it is flattened onto white; PNG would keep it",
            format->title);
    double white = !levels           ? opaque_alpha(job)
                   : chain->unscaled ? hp_type_max(stored_type(job))
                                     : 1;
    return flatten(job, (hp_values){&white, 1}, (float)white);
}

/* Makes the colours premultiplied or straight, as the image format has them. That needs an alpha
 * that still runs from 0 to 1. */
static bool fit_alpha(hp_job *job)
{
    hp_chain *chain = &job->chain;
    if (!chain->alpha || chain->keeps_type || chain->unscaled || chain->normalized ||
        chain->premultiplied == job->format->premultiplied)
        return true;
    chain->premultiplied = job->format->premultiplied;
    return hp_blending_weight(chain, chain->premultiplied, &job->error);
}

int hp_job_batch_rank(const hp_job *job)
{
    return job->chain.grid[HP_AXIS_W] ? 3 : 4;
}

static void reshape(hp_job *job)
{
    const hp_recipe *recipe = job->recipe;
    hp_dims *dims = &job->dims;
    hp_dims kept = {0};
    for (int i = 0; i < dims->rank; i++)
        if (!recipe->squeeze || dims->size[i] != 1)
            kept.size[kept.rank++] = dims->size[i];
    dims->rank = 0;
    if (recipe->batch_axis && kept.rank < hp_job_batch_rank(job))
        dims->size[dims->rank++] = 1;
    for (int i = 0; i < kept.rank; i++)
        dims->size[dims->rank++] = kept.size[i];
}

bool hp_job_plan_storing(hp_job *job, const hp_codec *format, bool keep_planar)
{
    const hp_recipe *recipe = job->recipe;
    hp_chain *chain = &job->chain;
    job->format = format;
    bool image = format->image;
    bool channels_last = recipe->layout ? recipe->layout == HP_LAYOUT_HWC : chain->channels_last;
    if (!check_type(job) || (image && !(widen_bf16(job) && fit_to_image(job) && fit_alpha(job))))
        return false;
    hp_type type = stored_type(job);
    bool interleaved = (image ? !format->planar : channels_last) && !keep_planar;
    if (!(chain->keeps_type ? hp_chain_store_kept(chain, interleaved, &job->error)
                            : hp_chain_store(chain, type, interleaved, &job->error)))
        return false;
    if (hp_type_is_levels(type))
        chain->dtype = HP_F32; /* these integers are final, and stand for no half */
    job->dims = job->reader.flat ? job->reader.dims : hp_chain_dims(chain, channels_last && !image);
    reshape(job);
    return true;
}

bool hp_job_plan(hp_job *job, const hp_codec *format)
{
    return hp_job_plan_loading(job) && hp_job_plan_steps(job) &&
           hp_job_plan_storing(job, format, false);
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
