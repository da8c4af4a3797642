/* Plans the start of a job: what turns a file's rows into the user's tensor, and then the steps. */
#include <math.h>

#include "pipeline/job.h"
#include "plan/blending.h"
#include "plan/fields.h"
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

/* Works in fp32 from the file's own levels, so that an fp16 tensor is rounded once. */
static bool lay_over_background(hp_job *job, hp_values colour)
{
    hp_chain *chain = &job->chain;
    hp_error *error = &job->error;
    /* Alpha among bands counts once --channels has left the others out. */
    if (colour.count && chain->description.inner_alpha && job->recipe->channels &&
        !hp_channels_plan(chain, HP_CHANNELS_RGBA, error))
        return false;
    if (!chain->description.alpha || colour.count == 0)
        return true;
    if (colour.count == 3 && colour.at[0] == colour.at[1] && colour.at[1] == colour.at[2])
        colour.count = 1;
    for (int i = 0; i < colour.count; i++)
        job->warnings.hinted[HP_HINT_BACKGROUND_IN_LEVELS] |=
            hp_chain_looks_like_level(chain, (float)colour.at[i]);
    hp_type dtype = chain->dtype;
    chain->dtype = HP_F32;
    bool ok = (colour.count == 1 || hp_channels_plan(chain, HP_CHANNELS_RGBA, error)) &&
              hp_blending_flatten(chain, colour,
                                  chain->unscaled ? hp_reader_full_level(&job->reader) : 1, error);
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

/* Turns the number that the file stores for a hole into the one that it loads as. */
static void load_hole(hp_job *job)
{
    hp_chain *chain = &job->chain;
    hp_hole *hole = &chain->description.hole;
    hp_type stored = chain->description.stored_type;
    if (hole->kind != HP_HOLE_VALUE)
        return;
    if (hp_type_is_levels(stored) && !chain->unscaled)
        hole->value = (float)hole->value / hp_reader_full_level(&job->reader);
    if (!chain->keeps_type)
        hp_field_round_holes(&chain->description, chain->dtype);
}

int hp_job_orientation(const hp_job *job)
{
    const hp_recipe *recipe = job->recipe;
    bool turns = recipe->orient || (recipe->orient_tiff && job->reader.format == &hp_tiff_codec);
    return turns ? job->reader.description.orientation : 1;
}

static void start_chain(hp_job *job)
{
    const hp_recipe *recipe = job->recipe;
    const hp_reader *reader = &job->reader;
    const hp_description *description = &reader->description;
    const hp_tensor *source = hp_reader_result(reader);
    bool image = reader->format->image, opaque = hp_type_is_opaque(source->type);
    bool levels = hp_type_is_levels(source->type), indices = description->palette.entries;
    hp_chain *chain = &job->chain;
    *chain = (hp_chain){
        .tensor = opaque ? hp_opaque_split(source) : *source,
        .description = *description,
        .dtype = recipe->dtype_given      ? recipe->dtype
                 : source->type == HP_F16 ? HP_F16
                                          : HP_F32,
        .rank = reader->flat ? 2 : reader->dims.rank,
        .from_image = image,
        .channels_last = reader->channels_last,
        .unscaled = recipe->unscaled || opaque || indices,
        .keeps_type = recipe->keep_type || opaque,
        .kept = source->type,
        .straight_alpha = recipe->straight_alpha || description->premultiplied,
        .palette_white = !indices || recipe->read.indexed ? 0 : hp_recipe_white(recipe),
        .max_pixels =
            !image && (reader->flat || reader->options.unlimited) ? 0 : recipe->read.max_pixels,
        .shows_colours = image && levels && !description->bands,
        .labels = holds_labels(job),
        .any_range =
            !levels && !recipe->fill_dims && !reader->recolour &&
            !(reader->format->carries & HP_CARRIES_LINEAR_LIGHT && description->colour.linear),
        .unit_range = levels && !recipe->unscaled && !indices,
        .warnings = &job->warnings,
        .arena = &job->arena,
    };
    chain->description.matrix = HP_IDENTITY;
    chain->description.cmyk = false;
    chain->description.max_level = 0;
    chain->description.rescaled = reader->recolour;
    chain->description.vectors &= !recipe->keep_values;
    load_hole(job);
}

bool hp_job_plan_loading(hp_job *job)
{
    const hp_recipe *recipe = job->recipe;
    const hp_reader *reader = &job->reader;
    const hp_tensor *source = hp_reader_result(reader);
    hp_chain *chain = &job->chain;
    start_chain(job);
    if (recipe->keep_values)
        chain->description.hole = (hp_hole){0};
    int orientation = hp_job_orientation(job);
    if (orientation > 1)
        chain->description.orientation = 1;
    chain->turn = hp_orient_matrix(orientation, source->shape.w, source->shape.h);
    if (recipe->fast_decode)
        reduce_input(job, orientation);
    int range = hp_reader_short_range(reader);
    if (source->type == HP_U16 && chain->dtype == HP_F16 && (!range || range > HALF_EXACT_LEVELS))
        hp_warn(&job->warnings, "fp16 keeps only 11 bits of its 16-bit samples; load it as fp32");
    bool stays_wide =
        range && !chain->unscaled && chain->description.alpha && recipe->background.count;
    if (!scale_short_levels(job, stays_wide ? HP_F32 : chain->dtype))
        return false;
    hp_type type = hp_type_is_levels(chain->tensor.type) ? chain->tensor.type : chain->dtype;
    if (!(stays_wide || hp_chain_convert(chain, type, false, &job->error)) ||
        !hp_orient_plan(chain, orientation, &job->error))
        return false;
    chain->touched = false;
    return lay_over_background(job, recipe->background) &&
           hp_channels_plan(chain, recipe->channels, &job->error);
}

bool hp_job_plan_steps(hp_job *job)
{
    for (int i = 0; i < job->recipe->step_count; i++) {
        const hp_step *step = &job->recipe->steps[i];
        if (!hp_chain_widen_bf16(&job->chain, &job->error) ||
            !step->plan(&job->chain, step->options, &job->error))
            return false;
    }
    return true;
}
