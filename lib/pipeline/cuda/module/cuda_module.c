#include "codecs/module.h"
#include "cuda/gpu.h"

static const hp_gpu_module functions = {HP_GPU_MODULE_LAYOUT, hp_gpu_open};

HP_MODULE(&functions);
