#include "pipeline/side_input.h"

#include "core/serial.h"
#include "pipeline/job.h"

static bool load(hp_job *job, hp_array *array, hp_arena *arena)
{
    hp_chain *chain = &job->chain;
    if (!hp_job_plan_loading(job) || !hp_chain_store(chain, HP_F32, false, &job->error))
        return false;
    const hp_reader *reader = &job->reader;
    array->is_image = !reader->flat && !job->source.array;
    array->was_half = reader->tensor.type == HP_F16;
    array->dims = array->is_image
                      ? hp_dims_from_shape(chain->tensor.shape, reader->dims.rank, false)
                  : job->source.array ? job->source.array->dims
                                      : reader->dims;
    hp_strided packed = {.type = HP_F32, .dims = array->dims};
    hp_strided_pack(&packed, false);
    packed.data = hp_arena_alloc(arena, hp_dims_count(&packed.dims), sizeof(float), &job->error);
    array->data = (const float *)(const void *)packed.data;
    array->serial = hp_serial_next();
    return packed.data && hp_job_write_array(job, &packed);
}

bool hp_side_input_load(const hp_step *step, hp_source source, const hp_recipe *recipe,
                        hp_arena *arena, hp_warnings *warnings, hp_error *error)
{
    hp_recipe loading = {.read.max_pixels = recipe->read.max_pixels,
                         .dtype_given = true,
                         .dtype = HP_F32,
                         .unscaled = recipe->unscaled,
                         .background = recipe->background,
                         .orient = recipe->orient,
                         .strict = recipe->strict,
                         .engine = recipe->engine};
    hp_read_options options = {.flat = true,
                               .flow = step->takes_flow,
                               .max_pixels = recipe->read.max_pixels,
                               .indexed = recipe->read.indexed,
                               .to_srgb = recipe->read.to_srgb,
                               .allow_truncated = recipe->read.allow_truncated};
    hp_job job = {.recipe = &loading, .source = source};
    bool ok = hp_reader_open(&job.reader, source, &options, &job.arena, &job.warnings, &job.error);
    if (!job.reader.flat && job.reader.tensor.shape.c > 1)
        loading.channels = recipe->channels;
    ok = ok && load(&job, step->side_input, arena);
    hp_job_close(&job);
    *warnings = job.warnings;
    *error = job.error;
    return ok;
}
