#include "codecs/module.h"
#include "cuda/session.h"

HP_MODULE(&hp_gpu_functions);
