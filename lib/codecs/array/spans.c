#include "codecs/array/spans.h"

#include <string.h>

enum { SPAN_BYTES = 64 << 10, LARGE_BYTES = SPAN_BYTES / 4 };

int64_t hp_spans_least_rows(const hp_tensor *tensor, bool in_order)
{
    if (in_order && hp_tensor_planes(tensor) > 1)
        return tensor->shape.h;
    return hp_min(hp_div_up(LARGE_BYTES, hp_tensor_row_bytes(tensor)), tensor->shape.h);
}

int64_t hp_spans_least_written(const hp_tensor *tensor, bool in_order)
{
    bool small =
        hp_shape_count(&tensor->shape) * hp_type_bytes(tensor->type) <= HP_SMALL_ARRAY_BYTES;
    return small ? tensor->shape.h : hp_spans_least_rows(tensor, in_order);
}

/* The array's rows are numbered by item, then plane, then y. */
static uint8_t *array_row(const hp_view *view, int64_t index)
{
    int64_t height = view->tensor.shape.h, planes = hp_tensor_planes(&view->tensor);
    int64_t plane = index / height;
    return hp_view_row(view, plane % planes, plane / planes * height + index % height);
}

/* Whether the view is one item that lies in memory as it does in the array. */
static bool is_like_array(const hp_view *view)
{
    const hp_tensor *tensor = &view->tensor;
    return tensor->shape.n == 1 && view->capacity == tensor->shape.h &&
           view->row_stride == hp_tensor_row_bytes(tensor) &&
           view->plane_stride == view->row_stride * view->capacity;
}

/* Large rows move in place, and so do all rows of such a view. Others are packed together. */
static bool move_array_rows(const hp_span_mover *mover, const hp_view *view, hp_range rows,
                            hp_error *error)
{
    _Alignas(HP_ALIGNMENT) uint8_t packed[SPAN_BYTES];
    int64_t row_bytes = hp_tensor_row_bytes(&view->tensor),
            bytes = hp_type_bytes(view->tensor.type);
    int64_t width = row_bytes / bytes;
    bool at_once = is_like_array(view), packing = !at_once && row_bytes < LARGE_BYTES;
    int64_t step = at_once ? rows.end - rows.first : packing ? SPAN_BYTES / row_bytes : 1;
    for (int64_t first = rows.first; first < rows.end; first += step) {
        int64_t count = hp_min(step, rows.end - first);
        int64_t samples = hp_min(count * width, mover->total - first * width);
        uint8_t *span = packing ? packed : array_row(view, first);
        for (int64_t i = 0; packing && !mover->reading && i < count; i++)
            memcpy(packed + i * row_bytes, array_row(view, first + i), row_bytes);
        if (samples > 0 && !mover->move(mover->context, first * width, span, samples, error))
            return false;
        if (mover->reading)
            memset(span + samples * bytes, 0, count * row_bytes - samples * bytes);
        for (int64_t i = 0; packing && mover->reading && i < count; i++)
            memcpy(array_row(view, first + i), packed + i * row_bytes, row_bytes);
    }
    return true;
}

bool hp_spans_move(const hp_span_mover *mover, const hp_view *view, hp_range rows, hp_error *error)
{
    int64_t height = view->tensor.shape.h, planes = hp_tensor_planes(&view->tensor);
    int64_t count = rows.end - rows.first;
    if (count >= height)
        return move_array_rows(mover, view, (hp_range){rows.first * planes, rows.end * planes},
                               error);
    for (int64_t plane = 0; plane < planes; plane++) {
        int64_t first = (rows.first / height * planes + plane) * height + rows.first % height;
        if (!move_array_rows(mover, view, (hp_range){first, first + count}, error))
            return false;
    }
    return true;
}

typedef struct {
    const hp_output *output;
    int64_t start, sample_bytes;
} array_place;

static bool write_span(void *context, int64_t first, void *samples, int64_t count, hp_error *error)
{
    const array_place *array = context;
    return hp_output_write_at(array->output, array->start + first * array->sample_bytes, samples,
                              count * array->sample_bytes, error);
}

bool hp_spans_write(const hp_output *output, int64_t start, int64_t total, const hp_view *view,
                    hp_range rows, hp_error *error)
{
    array_place array = {output, start, hp_type_bytes(view->tensor.type)};
    return hp_spans_move(&(hp_span_mover){write_span, &array, false, total}, view, rows, error);
}
