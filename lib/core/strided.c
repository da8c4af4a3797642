#include "core/strided.h"

#include <inttypes.h>
#include <string.h>

/* Kernels reach a vector's worth of rows with 32-bit offsets. */
enum { MAX_ROW_STRIDE = INT32_MAX / 32 };

void hp_strided_pack(hp_strided *array, bool fortran_order)
{
    int64_t stride = hp_type_bytes(array->type);
    for (int i = 0; i < array->dims.rank; i++) {
        int axis = fortran_order ? i : array->dims.rank - 1 - i;
        array->stride[axis] = stride;
        stride = hp_mul(stride, array->dims.size[axis]);
    }
}

void hp_strided_merge(const hp_strided *array, hp_merged_axes *axes)
{
    int last = 0;
    axes->size[0] = 1;
    axes->stride[0] = hp_type_bytes(array->type);
    for (int i = array->dims.rank - 1; i >= 0; i--) {
        int64_t size = array->dims.size[i], stride = array->stride[i];
        if (size == 1)
            continue;
        if (axes->size[last] > 1 && stride == axes->stride[last] * axes->size[last]) {
            axes->size[last] *= size;
            continue;
        }
        last += axes->size[last] > 1;
        axes->size[last] = size;
        axes->stride[last] = stride;
    }
    axes->count = last + 1;
}

/* With a constant `bytes`, each copy is one load and one store. */
HP_INLINE void copy_spaced(uint8_t *to, int64_t to_step, const uint8_t *from, int64_t from_step,
                           int bytes, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, bytes);
}

void hp_copy_samples(uint8_t *to, int64_t to_step, const uint8_t *from, int64_t from_step,
                     int64_t count, int bytes)
{
    if (to_step == bytes && from_step == bytes)
        memcpy(to, from, count * bytes);
    else if (bytes == 1)
        copy_spaced(to, to_step, from, from_step, 1, count);
    else if (bytes == 2)
        copy_spaced(to, to_step, from, from_step, 2, count);
    else if (bytes == 4)
        copy_spaced(to, to_step, from, from_step, 4, count);
    else
        copy_spaced(to, to_step, from, from_step, 8, count);
}

static void copy(const hp_strided *array, int64_t first, uint8_t *packed, int64_t count,
                 bool reading)
{
    hp_merged_axes axes;
    hp_strided_merge(array, &axes);
    int bytes = hp_type_bytes(array->type);
    int64_t index[HP_MAX_RANK] = {0}, at = 0;
    for (int i = 0; i < axes.count && count > 0; i++) {
        index[i] = first % axes.size[i];
        first /= axes.size[i];
        at += index[i] * axes.stride[i];
    }
    while (count > 0) {
        int64_t line = hp_min(count, axes.size[0] - index[0]);
        if (reading)
            hp_copy_samples(packed, bytes, array->data + at, axes.stride[0], line, bytes);
        else
            hp_copy_samples(array->data + at, axes.stride[0], packed, bytes, line, bytes);
        packed += line * bytes;
        count -= line;
        /* On to the start of the next line, carrying as an odometer does. */
        at -= index[0] * axes.stride[0];
        index[0] = 0;
        for (int i = 1; i < axes.count; i++) {
            at += axes.stride[i];
            if (++index[i] < axes.size[i])
                break;
            at -= index[i] * axes.stride[i];
            index[i] = 0;
        }
    }
}

void hp_strided_read(const hp_strided *array, int64_t first, void *packed, int64_t count)
{
    copy(array, first, packed, count, true);
}

void hp_strided_write(const hp_strided *array, int64_t first, const void *packed, int64_t count)
{
    copy(array, first, (uint8_t *)packed, count, false);
}

bool hp_strided_view(const hp_strided *array, const hp_tensor *tensor, hp_view *view)
{
    int64_t bytes = hp_type_bytes(array->type);
    if (array->type != tensor->type || (uintptr_t)array->data % bytes ||
        hp_dims_count(&array->dims) != hp_shape_count(&tensor->shape))
        return false;
    /* Each axis of the view must be a part of one merged axis. */
    enum { SAMPLE, ROW, PLANE, ITEM, VIEW_AXES };
    int64_t size[VIEW_AXES] = {hp_tensor_row_bytes(tensor) / bytes, tensor->shape.h,
                               hp_tensor_planes(tensor), tensor->shape.n};
    int64_t stride[VIEW_AXES], packed = bytes;
    hp_merged_axes axes;
    hp_strided_merge(array, &axes);
    for (int i = 0, from = 0; i < VIEW_AXES; i++) {
        from += axes.size[from] == 1 && from + 1 < axes.count;
        stride[i] = size[i] > 1 ? axes.stride[from] : packed;
        if (axes.size[from] % size[i] || stride[i] <= 0 || stride[i] % bytes)
            return false;
        axes.size[from] /= size[i];
        axes.stride[from] *= size[i];
        packed = hp_mul(stride[i], size[i]);
    }
    if (stride[SAMPLE] != bytes || stride[ROW] < size[SAMPLE] * bytes ||
        stride[ROW] > MAX_ROW_STRIDE)
        return false;
    *view = (hp_view){
        .tensor = *tensor,
        .data = array->data,
        .row_stride = stride[ROW],
        .plane_stride = stride[PLANE],
        .item_gap = size[ITEM] > 1 ? stride[ITEM] - size[ROW] * stride[ROW] : 0,
        .capacity = hp_tensor_rows(tensor),
    };
    return true;
}

/* From the array's lowest address to just past its highest. */
static hp_range span(const hp_strided *array)
{
    int64_t start = (int64_t)(uintptr_t)array->data;
    hp_range bytes = {start, start + hp_type_bytes(array->type)};
    for (int i = 0; i < array->dims.rank; i++)
        *(array->stride[i] < 0 ? &bytes.first : &bytes.end) +=
            array->stride[i] * (array->dims.size[i] - 1);
    return bytes;
}

bool hp_strided_overlap(const hp_strided *a, const hp_strided *b)
{
    if (hp_dims_count(&a->dims) == 0 || hp_dims_count(&b->dims) == 0)
        return false;
    hp_range x = span(a), y = span(b);
    return x.first < y.end && y.first < x.end;
}

bool hp_strided_overlaps_itself(const hp_strided *array)
{
    if (hp_dims_count(&array->dims) == 0)
        return false;
    const int64_t *size = array->dims.size;
    for (int i = 0; i < array->dims.rank; i++) {
        int64_t step = imaxabs(array->stride[i]), reach = hp_type_bytes(array->type);
        for (int j = 0; j < array->dims.rank; j++)
            if (j != i && imaxabs(array->stride[j]) <= step)
                reach += imaxabs(array->stride[j]) * (size[j] - 1);
        if (size[i] > 1 && step < reach)
            return true;
    }
    return false;
}
