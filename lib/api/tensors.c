#include "api/tensors.h"

#include <stdlib.h>
#include <string.h>

/* NumPy's letter for each of DLPack's codes. */
static const char kinds[] = {
    [HALFPIX_INT] = 'i', [HALFPIX_UINT] = 'u', [HALFPIX_FLOAT] = 'f', [HALFPIX_BOOL] = 'b'};

typedef struct {
    halfpix_tensor tensor; /* first, so that a pointer to it is one to the whole */
    int64_t shape[HP_MAX_RANK], strides[HP_MAX_RANK];
    hp_arena arena; /* owns this, and samples on the CPU */
    void *bytes;    /* or NULL: samples from malloc */
    struct {
        void *data;
        int index;
        void (*free)(int index, void *data);
    } gpu;
} owned_tensor;

static bool check_device(const halfpix_tensor *tensor, const char *role, const hp_gpu *gpu,
                         hp_error *error)
{
    int type = tensor->device.type, id = tensor->device.id;
    if (type == HALFPIX_CPU || type == HALFPIX_CUDA_HOST)
        return true;
    if (type != HALFPIX_CUDA)
        return hp_fail(error, "%s is on a device of type %d; give one on the CPU or a CUDA GPU",
                       role, type);
    if (!gpu)
        return hp_fail(error, "%s is on cuda:%d; call halfpix_context_set_stream first", role, id);
    return id == gpu->index ||
           hp_fail(error, "%s is on cuda:%d, but the call runs on cuda:%d; keep to one GPU", role,
                   id, gpu->index);
}

static bool import_type(const halfpix_tensor *tensor, const char *role, hp_type *type,
                        hp_error *error)
{
    int code = tensor->dtype.code, bits = tensor->dtype.bits;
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
    if (hp_tensor_is_on_gpu(tensor) && (uintptr_t)array->data % bytes)
        return hp_fail(error, "%s is not aligned; on a GPU, its address must be a multiple of %d",
                       role, (int)bytes);
    return true;
}

halfpix_status hp_tensor_import(const halfpix_tensor *tensor, const char *role, const hp_gpu *gpu,
                                hp_strided *array, hp_error *error)
{
    if (!check_device(tensor, role, gpu, error) || !import_type(tensor, role, &array->type, error))
        return HALFPIX_UNSUPPORTED;
    return import_axes(tensor, role, array, error) ? HALFPIX_OK : HALFPIX_BAD_ARGUMENT;
}

halfpix_status hp_tensor_import_result(const halfpix_tensor *tensor, const hp_gpu *gpu,
                                       hp_strided *array, hp_error *error)
{
    halfpix_status status = hp_tensor_import(tensor, "the result", gpu, array, error);
    if (status != HALFPIX_OK || !hp_strided_overlaps_itself(array))
        return status;
    hp_error_set(error, NULL,
                 "the result's strides let its samples overlap; give each its own place");
    return HALFPIX_BAD_ARGUMENT;
}

halfpix_tensor hp_tensor_export(hp_type type, const hp_dims *dims, const hp_gpu *gpu,
                                int64_t *shape, int64_t *strides)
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
        .device = {gpu ? HALFPIX_CUDA : HALFPIX_CPU, gpu ? gpu->index : 0},
        .ndim = dims->rank,
        .dtype = {code, (uint8_t)(8 * hp_type_bytes(type)), 1},
        .shape = shape,
        .strides = strides,
    };
}

halfpix_tensor *hp_tensor_new(hp_type type, const hp_dims *dims, const hp_gpu *gpu, hp_error *error)
{
    hp_arena arena = {0};
    int64_t count = hp_dims_count(dims), bytes = hp_type_bytes(type);
    owned_tensor *owned = hp_arena_zeroed(&arena, 1, sizeof *owned, error);
    void *data = !owned ? NULL
                 : gpu  ? gpu->alloc(gpu->index, hp_mul(count, bytes), error)
                        : hp_arena_alloc(&arena, count, bytes, error);
    if (!data) {
        hp_arena_free(&arena);
        return NULL;
    }
    owned->tensor = hp_tensor_export(type, dims, gpu, owned->shape, owned->strides);
    owned->tensor.data = data;
    owned->arena = arena;
    if (gpu) {
        owned->gpu.data = data;
        owned->gpu.index = gpu->index;
        owned->gpu.free = gpu->free;
    }
    return &owned->tensor;
}

halfpix_tensor *hp_tensor_of_bytes(void *data, int64_t size, hp_error *error)
{
    owned_tensor *owned = (owned_tensor *)hp_tensor_new(HP_U8, &(hp_dims){1, {0}}, NULL, error);
    if (!owned) {
        free(data);
        return NULL;
    }
    owned->shape[0] = size;
    owned->bytes = data;
    owned->tensor.data = data ? data : owned->tensor.data;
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
    const owned_tensor *owned = (owned_tensor *)result;
    if (owned->gpu.data)
        owned->gpu.free(owned->gpu.index, owned->gpu.data);
    free(owned->bytes);
    hp_arena arena = owned->arena;
    hp_arena_free(&arena);
}
