#include "pipeline/side_input.h"

#include "core/serial.h"
#include "pipeline/job.h"

static bool load(hp_job *job, hp_array *array, hp_arena *arena)
{
    hp_chain *chain = &job->chain;
    if (!hp_job_plan_loading(job) || !hp_chain_store(chain, HP_F32, false, &job->error))
        return false;
    hp_shape shape = chain->tensor.shape;
    hp_view whole = {.tensor = chain->tensor, .capacity = shape.h};
    whole.row_stride = hp_tensor_row_bytes(&chain->tensor);
    whole.plane_stride = whole.row_stride * shape.h;
    whole.data = hp_arena_alloc(arena, shape.c, whole.plane_stride, &job->error);

    array->data = (const float *)(const void *)whole.data;
    array->serial = hp_serial_next();
    array->is_image = !job->reader.flat;
    array->was_half = job->reader.tensor.type == HP_F16;
    array->dims = array->is_image ? hp_dims_from_shape(shape, job->reader.dims.rank, false)
                                  : job->reader.dims;
    return whole.data && hp_job_run_whole(job, NULL, &whole);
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
    hp_job job = {.recipe = &loading};
    bool ok = hp_reader_open(&job.reader, source, &options, &job.arena, &job.warnings, &job.error);
    if (!job.reader.flat && job.reader.tensor.shape.c > 1)
        loading.channels = recipe->channels;
    ok = ok && load(&job, step->side_input, arena);
    hp_job_close(&job);
    *warnings = job.warnings;
    *error = job.error;
    return ok;
}
