/* Plans a job: what turns a file's rows into the user's tensor, and that into an output's rows. */
#include <inttypes.h>

#include "pipeline/job.h"
#include "plan/blending.h"
#include "plan/opaque.h"
#include "plan/orient.h"
#include "steps/resize.h"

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

/* Works in fp32 from the file's own levels, so that an fp16 tensor is rounded once. */
static bool lay_over_background(hp_chain *chain, hp_values colour, hp_error *error)
{
    if (!chain->alpha || colour.count == 0)
        return true;
    if (colour.count == 3 && colour.at[0] == colour.at[1] && colour.at[1] == colour.at[2])
        colour.count = 1;
    hp_type dtype = chain->dtype;
    float opaque = chain->unscaled ? hp_type_max(chain->tensor.type) : 1;
    chain->dtype = HP_F32;
    bool ok = (colour.count == 1 || hp_channels_plan(chain, HP_CHANNELS_RGBA, error)) &&
              hp_blending_flatten(chain, colour, opaque, error);
    chain->dtype = dtype;
    return ok && hp_chain_convert(chain, dtype, false, error);
}

/* Whether the samples are whole numbers that stand for themselves. */
static bool holds_labels(const hp_job *job)
{
    hp_type stored;
    if (job->recipe->indexed || !hp_type_named(job->reader.stored_type, &stored))
        return job->recipe->indexed;
    return !hp_format_is_image(job->reader.format) && hp_type_kind(stored) != 'f' &&
           (job->recipe->unscaled || !hp_type_is_levels(stored));
}

bool hp_job_plan_loading(hp_job *job)
{
    const hp_recipe *recipe = job->recipe;
    const hp_reader *reader = &job->reader;
    const hp_tensor *source = hp_reader_result(reader);
    bool image = hp_format_is_image(reader->format);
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
        .alpha = reader->alpha,
        .straight_alpha = recipe->straight_alpha,
        .max_pixels =
            !image && (reader->flat || reader->options.unlimited) ? 0 : recipe->max_pixels,
        .warnings = &job->warnings,
        .transform = {{.scale = 1}, {.scale = 1}},
        .arena = &job->arena,
    };
    int orientation = recipe->orient ? reader->orientation : 1;
    if (recipe->fast_decode)
        reduce_input(job, orientation);
    if (source->type == HP_U16 && chain->dtype == HP_F16)
        hp_warn(&job->warnings, "fp16 keeps only 11 bits of its 16-bit samples; load it as fp32");
    hp_type type = hp_type_is_levels(chain->tensor.type) ? chain->tensor.type : chain->dtype;
    return hp_chain_convert(chain, type, false, &job->error) &&
           hp_orient_plan(chain, orientation, &job->error) &&
           lay_over_background(chain, recipe->background, &job->error) &&
           hp_channels_plan(chain, recipe->channels, &job->error);
}

bool hp_job_plan_steps(hp_job *job)
{
    for (int i = 0; i < job->recipe->step_count; i++) {
        const hp_step *step = &job->recipe->steps[i];
        if (!step->plan(&job->chain, step->options, &job->error))
            return false;
    }
    return true;
}

static bool fit_to_image(hp_job *job)
{
    hp_chain *chain = &job->chain;
    hp_shape shape = chain->tensor.shape;
    if (chain->keeps_type && (job->format == HP_FORMAT_JPEG || !hp_type_is_levels(chain->kept)))
        return hp_fail(&job->error,
                       "%s cannot hold the %s that --keep-type keeps; write .npy instead",
                       job->format == HP_FORMAT_JPEG ? "JPEG" : "PNG", hp_type_name(chain->kept));
    job->warnings.hinted[HP_HINT_CLIPPED_IMAGE] |= chain->normalized;
    if (shape.n > 1 || shape.d > 1 || shape.c > 4)
        return hp_fail(&job->error,
                       "the result has shape %s, but an image is one picture of 1 to 4 channels; "
                       "write .npy instead",
                       hp_chain_shape_text(chain).text);
    if (job->format != HP_FORMAT_JPEG)
        return true;
    if (hp_max(shape.w, shape.h) > HP_JPEG_MAX_SIDE)
        return hp_fail(&job->error,
                       "the result of %" PRId64 "x%" PRId64
                       " has a side over JPEG's limit of %d; write PNG instead",
                       shape.w, shape.h, HP_JPEG_MAX_SIDE);
    if (job->recipe->depth == 16 || job->recipe->indexed)
        return hp_fail(&job->error, "JPEG cannot hold %s; add -f png",
                       job->recipe->indexed ? "--indexed labels" : "--depth 16");
    if (shape.c % 2)
        return true;
    hp_warn(&job->warnings, "JPEG has no alpha, so it is flattened onto white; PNG would keep it");
    double white = chain->unscaled ? 255 : 1;
    return hp_blending_flatten(chain, (hp_values){&white, 1}, (float)white, &job->error);
}

static hp_type stored_type(const hp_job *job)
{
    if (job->recipe->depth)
        return job->recipe->depth == 16 ? HP_U16 : HP_U8;
    if (job->format == HP_FORMAT_PNG && job->reader.tensor.type == HP_U16)
        return HP_U16;
    return hp_format_is_image(job->format) ? HP_U8 : job->chain.dtype;
}

static void reshape(hp_dims *dims, const hp_recipe *recipe)
{
    hp_dims kept = {0};
    for (int i = 0; i < dims->rank; i++)
        if (!recipe->squeeze || dims->size[i] != 1)
            kept.size[kept.rank++] = dims->size[i];
    dims->rank = 0;
    if (recipe->batch_axis && kept.rank < 4)
        dims->size[dims->rank++] = 1;
    for (int i = 0; i < kept.rank; i++)
        dims->size[dims->rank++] = kept.size[i];
}

bool hp_job_plan_storing(hp_job *job, hp_format format, bool keep_planar)
{
    const hp_recipe *recipe = job->recipe;
    hp_chain *chain = &job->chain;
    job->format = format;
    bool image = hp_format_is_image(format);
    bool channels_last = recipe->layout ? recipe->layout == HP_LAYOUT_HWC : chain->channels_last;
    if (image && !fit_to_image(job))
        return false;
    hp_type type = stored_type(job);
    bool interleaved = (image || channels_last) && !keep_planar;
    if (!(chain->keeps_type ? hp_chain_store_kept(chain, interleaved, &job->error)
                            : hp_chain_store(chain, type, interleaved, &job->error)))
        return false;
    if (hp_type_is_levels(type))
        chain->dtype = HP_F32; /* these integers are final, and stand for no half */
    job->dims = job->reader.flat
                    ? job->reader.dims
                    : hp_dims_from_shape(chain->tensor.shape, chain->rank, channels_last && !image);
    reshape(&job->dims, recipe);
    return true;
}

bool hp_job_plan(hp_job *job, hp_format format)
{
    return hp_job_plan_loading(job) && hp_job_plan_steps(job) &&
           hp_job_plan_storing(job, format, false);
}
