/* Stands for the back end in a build without nvcc. */
#include "cuda/gpu.h"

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
