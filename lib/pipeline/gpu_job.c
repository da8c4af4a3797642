#include "pipeline/gpu_job.h"

#include "codecs/module.h"
#include "codecs/samples.h"

hp_gpu_session *hp_gpu_session_open(int index, int threads, hp_error *error)
{
    const hp_gpu_module *module = hp_module_load("cuda", "CUDA", error);
    if (module && module->layout == HP_GPU_MODULE_LAYOUT)
        return module->open(index, threads, error);
    if (module)
        hp_error_set(error, NULL,
                     "halfpix-cuda.so is from another build than this library; install both again");
    return NULL;
}

/* Sets `whole` to the input as the next plan takes it, which for most images is bytes. */
static bool read_whole(hp_job *job, hp_view *whole, int *plans_done)
{
    const hp_reader *reader = &job->reader;
    if (reader->array && !hp_type_is_opaque(reader->tensor.type) &&
        hp_strided_view(reader->array, &reader->tensor, whole))
        return true;
    hp_pipeline pipeline;
    if (!hp_job_start_reading(job, NULL, &pipeline, plans_done))
        return false;
    hp_tensor tensor = pipeline.last->out.tensor;
    if (!hp_view_alloc(whole, &tensor, hp_tensor_rows(&tensor), &job->arena, &job->error))
        return false;
    pipeline.last->out = *whole;
    pipeline.held_bytes += hp_shape_count(&tensor.shape) * hp_type_bytes(tensor.type);
    return hp_job_run_pipeline(job, &pipeline);
}

static void warn_of_tallies(hp_job *job, const hp_gpu_work *work)
{
    if (!work->host)
        hp_warn_of_lost_samples(work->input.array->type, work->tallies[work->count],
                                &job->warnings);
    for (int i = 0; i < work->count; i++)
        hp_plan_warn(&work->plans[i], work->tallies[i], &job->warnings);
}

hp_gpu_job_outcome hp_gpu_job_write_array(hp_job *job, bool input_on_gpu, const hp_strided *array,
                                          int thread)
{
    hp_gpu_session *session = job->recipe->engine.session;
    hp_view whole;
    int done = 0;
    if (!hp_job_check_strict(job) || (!input_on_gpu && !read_whole(job, &whole, &done)))
        return HP_GPU_JOB_BAD_INPUT;
    hp_gpu_work work = {.host = input_on_gpu ? NULL : &whole,
                        .input = {job->reader.array, job->reader.tensor},
                        .result = {array, job->chain.tensor},
                        .plans = done ? job->chain.plans + done : job->chain.plans,
                        .count = job->chain.count - done,
                        .to_half = job->reader.options.narrowing == HP_LOADED_AS_HALF};
    if (job->recipe->strict) {
        work.tallies = hp_arena_alloc(&job->arena, work.count + 1, sizeof(int64_t), &job->error);
        if (!work.tallies)
            return HP_GPU_JOB_BAD_INPUT;
    }
    if (!session->submit(session, thread, &work, &job->error))
        return HP_GPU_JOB_GPU_FAILED;
    if (work.tallies)
        warn_of_tallies(job, &work);
    return hp_job_check_strict(job) ? HP_GPU_JOB_QUEUED : HP_GPU_JOB_BAD_INPUT;
}
