/* Between the public description of a tensor and the library's own. */
#ifndef HP_API_TENSORS_H
#define HP_API_TENSORS_H

#include "api/halfpix.h"
#include "pipeline/engine.h"

/* In all of these, `gpu` is the context's, or NULL if it has none. */

/* Checks a caller's tensor and describes it in `array`. `role` names it in the error, as in "the
 * input". Returns the status for the call. */
halfpix_status hp_tensor_import(const halfpix_tensor *tensor, const char *role, const hp_gpu *gpu,
                                hp_strided *array, hp_error *error);

/* The same for a tensor that is to be written. */
halfpix_status hp_tensor_import_result(const halfpix_tensor *tensor, const hp_gpu *gpu,
                                       hp_strided *array, hp_error *error);

/* Describes an array in C order on that GPU or else the CPU, without data. `shape` and `strides`
 * have room for its axes, and the result points at them. */
halfpix_tensor hp_tensor_export(hp_type type, const hp_dims *dims, const hp_gpu *gpu,
                                int64_t *shape, int64_t *strides);

/* The same with uninitialised samples, for halfpix_tensor_free. NULL if the memory or the GPU
 * fails. */
halfpix_tensor *hp_tensor_new(hp_type type, const hp_dims *dims, const hp_gpu *gpu,
                              hp_error *error);

/* A new tensor of the `size` bytes at `data`, which came from malloc. It takes them over, even if
 * it returns NULL. */
halfpix_tensor *hp_tensor_of_bytes(void *data, int64_t size, hp_error *error);

static inline bool hp_tensor_is_on_gpu(const halfpix_tensor *tensor)
{
    return tensor && tensor->device.type == HALFPIX_CUDA;
}

#endif
