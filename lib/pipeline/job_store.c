/* Plans the end of a job: what turns the result of its steps into the rows of an output. */
#include "pipeline/carry.h"
#include "pipeline/job.h"

/* The type of the output's samples. */
static hp_type stored_type(const hp_job *job)
{
    const hp_codec *format = job->format;
    const hp_recipe *recipe = job->recipe;
    const hp_chain *chain = &job->chain;
    hp_type had = job->reader.description.stored_type, loaded = job->reader.tensor.type;
    if (chain->keeps_type)
        return chain->kept;
    if (recipe->depth)
        return recipe->depth == 16 ? HP_U16 : HP_U8;
    if (job->source.replaced && !recipe->makes_tensor && hp_codec_stores(format, had))
        return had; /* a file that is replaced keeps its type */
    if (!format->image)
        return chain->tensor.type == HP_BF16 ? HP_BF16 : chain->dtype;
    /* Where the format holds both, it gets floats if the input had them or the chain makes a
     * tensor, and otherwise levels. */
    bool floats =
        !(format->types & HP_LEVEL_TYPES) || !hp_type_is_levels(loaded) || recipe->makes_tensor;
    if (floats && format->types & HP_FLOAT_TYPES)
        return hp_codec_stores(format, chain->dtype) ? chain->dtype : HP_F32;
    return loaded == HP_U16 && hp_codec_stores(format, HP_U16) ? HP_U16 : HP_U8;
}

hp_write_options hp_job_write_options(const hp_job *job)
{
    hp_write_options options = job->recipe->write;
    options.lossless |= job->reader.lossless && !options.quality_given;
    options.as_fine_as_input = job->source.replaced || job->recipe->only_moves;
    return options;
}

static bool check_type(hp_job *job, hp_type type)
{
    const hp_codec *format = job->format;
    const hp_recipe *recipe = job->recipe;
    hp_write_options options = hp_job_write_options(job);
    bool loses = hp_codec_loses(format, &options), kept = job->chain.keeps_type;
    if (loses && format->takes & HP_TAKES_LOSSLESS && (kept || recipe->read.indexed))
        return hp_fail(&job->error, "lossy %s would change the labels; add --lossless, or -f png",
                       format->title);
    if (kept && !hp_codec_stores(format, type))
        return hp_fail(
            &job->error, "%s cannot hold the %s that --keep-type keeps; write %s instead",
            format->title, hp_type_name(type), type == HP_BF16 ? "safetensors or raw" : ".npy");
    if (kept && loses)
        return hp_fail(&job->error, "%s would change the values that --keep-type keeps; add -f png",
                       format->title);
    if (recipe->read.indexed && loses)
        return hp_fail(&job->error, "%s cannot hold --indexed labels; add -f png", format->title);
    if (recipe->depth && !hp_codec_stores(format, type))
        return hp_fail(&job->error, "%s cannot hold --depth %d; add -f png", format->title,
                       recipe->depth);
    if (!kept && !(hp_recipe_border_types(recipe) & HP_BIT(type)))
        return hp_fail(&job->error,
                       "--value is no value of its type, %s, which a replaced file keeps; choose "
                       "another, or add convert-fp32",
                       hp_type_name(type));
    if (type == HP_BF16 && !hp_codec_stores(format, HP_BF16))
        return hp_fail(&job->error, "%s has no bf16; write safetensors or raw", format->title);
    return true;
}

static bool store(hp_job *job, hp_type type, bool interleaved)
{
    hp_chain *chain = &job->chain;
    if (chain->keeps_type)
        return hp_chain_store_kept(chain, interleaved, &job->error);
    /* No plan writes a type such as int32 or fp64. A later stage converts fp32 to it. */
    if (!hp_chain_store(chain, hp_type_is_opaque(type) ? HP_F32 : type, interleaved, &job->error))
        return false;
    chain->tensor.type = type;
    if (!hp_type_is_levels(type))
        return true;
    chain->dtype = HP_F32; /* so that the stored levels are not rounded to fp16 again */
    if (job->format->image)
        hp_chain_guard_range(chain, job->recipe->read.indexed);
    return true;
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
    bool image = format->image, touched = chain->touched;
    bool channels_last = recipe->layout ? recipe->layout == HP_LAYOUT_HWC : chain->channels_last;
    hp_type type = stored_type(job);
    bool interleaved = (image ? !format->planar : channels_last) && !keep_planar;
    if (!check_type(job, type) ||
        (image && !(hp_chain_widen_bf16(chain, &job->error) && hp_carry_plan(job, type))) ||
        !store(job, type, interleaved))
        return false;
    chain->touched = touched; /* storing does not count as a step */
    job->dims = job->reader.flat ? job->reader.dims : hp_chain_dims(chain, channels_last && !image);
    reshape(job);
    return true;
}

bool hp_job_changes_nothing(const hp_job *job)
{
    const hp_recipe *recipe = job->recipe;
    const hp_reader *reader = &job->reader;
    const hp_write_options *write = &recipe->write;
    /* The reader makes some changes itself, which are meant if an option asks for them. */
    bool loading_converts = reader->has_palette || reader->description.cmyk;
    bool loading_widens = reader->stretched_from || hp_reader_short_range(reader);
    bool same_type = job->chain.tensor.type == reader->description.stored_type;
    bool rewrites = write->quality_given || write->chroma_given || write->small ||
                    (write->lossless && !reader->lossless) ||
                    (recipe->channels && loading_converts) ||
                    (recipe->depth && (!same_type || loading_widens)) ||
                    (recipe->read.to_srgb && reader->recolour);
    bool rearranges =
        !job->format->image &&
        (!hp_dims_equal(&job->dims, &reader->dims) ||
         (recipe->layout && (recipe->layout == HP_LAYOUT_HWC) != reader->channels_last));
    return !job->chain.touched && hp_matrix_is_identity(&job->chain.description.matrix) &&
           job->format == reader->format && !rewrites && !rearranges &&
           (!recipe->makes_tensor || same_type);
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
