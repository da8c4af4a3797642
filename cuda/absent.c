/* Stands for the back end in a build without nvcc. */
#include "cuda/gpu.h"
#include "cuda/session.h"

int hp_gpu_count(hp_error *error)
{
    hp_error_set(error, NULL, "this halfpix was built without CUDA; build it where nvcc is found");
    return 0;
}

hp_gpu *hp_gpu_open(int index, hp_error *error)
{
    (void)index;
    hp_gpu_count(error);
    return NULL;
}

static hp_gpu_session *open_session(int index, int threads, hp_error *error)
{
    (void)index, (void)threads;
    hp_gpu_count(error);
    return NULL;
}

const hp_gpu_module hp_gpu_functions = {HP_GPU_MODULE_LAYOUT, open_session};
