#include "api/tensors.h"

#include <string.h>

/* NumPy's letter for each of DLPack's codes. */
static const char kinds[] = {
    [HALFPIX_INT] = 'i', [HALFPIX_UINT] = 'u', [HALFPIX_FLOAT] = 'f', [HALFPIX_BOOL] = 'b'};

typedef struct {
    halfpix_tensor tensor; /* first, so that a pointer to it is one to the whole */
    int64_t shape[HP_MAX_RANK], strides[HP_MAX_RANK];
    hp_arena arena; /* owns this and the samples */
} owned_tensor;

static bool import_type(const halfpix_tensor *tensor, const char *role, hp_type *type,
                        hp_error *error)
{
    int device = tensor->device.type, code = tensor->dtype.code, bits = tensor->dtype.bits;
    if (device != HALFPIX_CPU && device != HALFPIX_CUDA_HOST)
        return hp_fail(error, "%s is on a device of type %d; give one on the CPU (HALFPIX_CPU)",
                       role, device);
    if (code == HALFPIX_BFLOAT && bits == 16 && tensor->dtype.lanes == 1) {
        *type = HP_BF16;
        return true;
    }
    if (code >= HP_COUNT(kinds) || bits % 8 || tensor->dtype.lanes != 1 ||
        !hp_type_of_kind(kinds[code], bits / 8, type))
        return hp_fail(error,
                       "%s has a type of code %d, %d bits and %d lanes; give integers, bool, fp16, "
                       "bf16, fp32 or fp64 in 1 lane",
                       role, code, bits, tensor->dtype.lanes);
    return true;
}

static bool import_axes(const halfpix_tensor *tensor, const char *role, hp_strided *array,
                        hp_error *error)
{
    int rank = array->dims.rank = tensor->ndim;
    if (rank < 0 || rank > HP_MAX_RANK || (rank > 0 && !tensor->shape))
        return hp_fail(error, "%s needs a shape of at most %d axes", role, HP_MAX_RANK);
    for (int i = 0; i < rank; i++) {
        array->dims.size[i] = tensor->shape[i];
        if (tensor->shape[i] < 0)
            return hp_fail(error, "%s has a negative size in its shape", role);
    }
    int64_t count = hp_dims_count(&array->dims), bytes = hp_type_bytes(array->type), reach = 0;
    hp_strided_pack(array, false);
    for (int i = 0; i < rank && count > 0; i++) {
        /* The stride of an axis of size 1 is never used, and may be anything. */
        if (tensor->strides && tensor->shape[i] > 1) {
            int64_t stride = hp_clamp(tensor->strides[i], -HP_TOO_LARGE, HP_TOO_LARGE);
            array->stride[i] = stride < 0 ? -hp_mul(-stride, bytes) : hp_mul(stride, bytes);
        }
        int64_t step = hp_max(array->stride[i], -array->stride[i]);
        reach = hp_min(reach + hp_mul(step, tensor->shape[i] - 1), HP_TOO_LARGE);
    }
    if (count > HP_MAX_SAMPLES || reach >= HP_TOO_LARGE)
        return hp_fail(error, "%s has over 2^40 samples, or strides that no memory could hold",
                       role);
    if (!tensor->data && count > 0)
        return hp_fail(error, "%s has no data; set that pointer", role);
    array->data = tensor->data ? (uint8_t *)tensor->data + tensor->byte_offset : NULL;
    return true;
}

halfpix_status hp_tensor_import(const halfpix_tensor *tensor, const char *role, hp_strided *array,
                                hp_error *error)
{
    if (!import_type(tensor, role, &array->type, error))
        return HALFPIX_UNSUPPORTED;
    return import_axes(tensor, role, array, error) ? HALFPIX_OK : HALFPIX_BAD_ARGUMENT;
}

halfpix_status hp_tensor_import_result(const halfpix_tensor *tensor, hp_strided *array,
                                       hp_error *error)
{
    halfpix_status status = hp_tensor_import(tensor, "the result", array, error);
    if (status != HALFPIX_OK || !hp_strided_folds(array))
        return status;
    hp_error_set(error, NULL,
                 "the result's strides let its samples overlap; give each its own place");
    return HALFPIX_BAD_ARGUMENT;
}

halfpix_tensor hp_tensor_export(hp_type type, const hp_dims *dims, int64_t *shape, int64_t *strides)
{
    int64_t stride = 1;
    for (int i = dims->rank - 1; i >= 0; i--) {
        shape[i] = dims->size[i];
        strides[i] = stride;
        stride = hp_mul(stride, shape[i]);
    }
    const char *kind = memchr(kinds, hp_type_kind(type), sizeof kinds);
    uint8_t code = type == HP_BF16 ? HALFPIX_BFLOAT : (uint8_t)(kind - kinds);
    return (halfpix_tensor){
        .device = {HALFPIX_CPU, 0},
        .ndim = dims->rank,
        .dtype = {code, (uint8_t)(8 * hp_type_bytes(type)), 1},
        .shape = shape,
        .strides = strides,
    };
}

halfpix_tensor *hp_tensor_new(hp_type type, const hp_dims *dims, hp_error *error)
{
    hp_arena arena = {0};
    void *data = hp_arena_alloc(&arena, hp_dims_count(dims), hp_type_bytes(type), error);
    owned_tensor *owned = data ? hp_arena_alloc(&arena, 1, sizeof *owned, error) : NULL;
    if (!owned) {
        hp_arena_free(&arena);
        return NULL;
    }
    owned->tensor = hp_tensor_export(type, dims, owned->shape, owned->strides);
    owned->tensor.data = data;
    owned->arena = arena;
    return &owned->tensor;
}

size_t halfpix_tensor_bytes(const halfpix_tensor *tensor)
{
    int64_t bytes = hp_div_up((int64_t)tensor->dtype.bits * tensor->dtype.lanes, 8);
    for (int i = 0; i < tensor->ndim; i++)
        bytes = hp_mul(bytes, tensor->shape[i] < 0 ? HP_TOO_LARGE : tensor->shape[i]);
    return bytes < HP_TOO_LARGE ? (size_t)bytes : SIZE_MAX;
}

void halfpix_tensor_free(halfpix_tensor *result)
{
    if (!result)
        return;
    hp_arena arena = ((owned_tensor *)result)->arena;
    hp_arena_free(&arena);
}
