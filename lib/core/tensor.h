/* Tensors, and views of the rows of one that are in memory.
 *
 * A tensor is N items of C channels of D slices of H rows of W samples. A *plane* is one slice of
 * one channel. Rows are numbered through the whole batch: row y of item n is row n * H + y, so a
 * batch streams like one tall image. */
#ifndef HP_CORE_TENSOR_H
#define HP_CORE_TENSOR_H

#include <stdbool.h>
#include <stdint.h>

#include "core/arena.h"
#include "core/sizes.h"
#include "core/types.h"

#define HP_MAX_SIDE (INT64_C(1) << 22)
#define HP_MAX_SAMPLES (INT64_C(1) << 40)
#define HP_DEFAULT_MAX_PIXELS (INT64_C(1) << 30)
enum { HP_MAX_RANK = 64 }; /* NumPy's own limit */

typedef enum { HP_AXIS_W, HP_AXIS_H, HP_AXIS_D, HP_AXIS_C, HP_AXIS_N, HP_AXES } hp_axis;

typedef struct {
    int64_t n, c, d, h, w;
} hp_shape;

typedef struct {
    hp_shape shape;
    hp_type type;
    bool interleaved; /* a row holds all channels, pixel by pixel, and a plane is a slice */
} hp_tensor;

/* A shape as NumPy states it. */
typedef struct {
    int rank;
    int64_t size[HP_MAX_RANK];
} hp_dims;

/* From `first` up to but not including `end`. */
typedef struct {
    int64_t first, end;
} hp_range;

/* A ring of `capacity` rows of every plane, in which row r lies in slot r % capacity. To spare that
 * division, a view addresses only two turns of the ring, from the row `base` on. That is a multiple
 * of the capacity. A whole tensor has base 0 and capacity N * H. */
typedef struct {
    hp_tensor tensor;
    uint8_t *data;
    int64_t row_stride, plane_stride; /* in bytes */
    int64_t item_gap; /* the bytes between items, besides their rows; 0 unless it is whole */
    int64_t base, capacity;
    bool uncached; /* larger than the cache, with aligned rows: write it with streaming stores */
} hp_view;

/* A whole side input (a grid, an operand): fp32 in C order. */
typedef struct {
    const char *file;
    const float *data;
    hp_dims dims;
    bool was_half, is_image;
    uint64_t serial; /* see core/serial.h */
} hp_array;

HP_INLINE int64_t hp_tensor_rows(const hp_tensor *tensor)
{
    return tensor->shape.n * tensor->shape.h;
}

HP_INLINE int64_t hp_tensor_planes(const hp_tensor *tensor)
{
    return tensor->shape.d * (tensor->interleaved ? 1 : tensor->shape.c);
}

/* The bytes of one row of one plane. */
HP_INLINE int64_t hp_tensor_row_bytes(const hp_tensor *tensor)
{
    return tensor->shape.w * (tensor->interleaved ? tensor->shape.c : 1) *
           hp_type_bytes(tensor->type);
}

/* The place of a row in the ring. */
HP_INLINE int64_t hp_view_slot(const hp_view *view, int64_t row)
{
    int64_t slot = row - view->base;
    return slot < view->capacity ? slot : slot - view->capacity;
}

/* The start of a row of plane c * D + z, or of plane z if the tensor is interleaved. */
HP_INLINE uint8_t *hp_view_row(const hp_view *view, int64_t plane, int64_t row)
{
    int64_t slot = hp_view_slot(view, row);
    int64_t gaps = view->item_gap ? slot / view->tensor.shape.h * view->item_gap : 0;
    return view->data + (plane * view->plane_stride + slot * view->row_stride + gaps);
}

/* The field of `shape` for an axis. */
int64_t *hp_shape_axis(hp_shape *shape, hp_axis axis);

/* The number of samples, at most HP_TOO_LARGE. */
int64_t hp_shape_count(const hp_shape *shape);
int64_t hp_dims_count(const hp_dims *dims);

bool hp_dims_equal(const hp_dims *a, const hp_dims *b);

/* Fails if `count` is over HP_MAX_SAMPLES. `what` is "input" or "output". */
bool hp_samples_check(int64_t count, const char *what, hp_error *error);

/* The same for a shape, which also fails if a side is over HP_MAX_SIDE or an item has over
 * `max_pixels`. */
bool hp_shape_check(const hp_shape *shape, int64_t max_pixels, const char *what, hp_error *error);

/* Which axis each dimension of an array of rank 2 to 5 is. */
void hp_dims_axes(int rank, bool channels_last, hp_axis axes[HP_AXES]);
hp_shape hp_shape_from_dims(const hp_dims *dims, bool channels_last);
hp_dims hp_dims_from_shape(hp_shape shape, int rank, bool channels_last);

/* Any number of samples as rows of one plane. The last row may reach past them. */
hp_shape hp_shape_flat(int64_t count);

/* As NumPy prints it, "(3, 4)", cut short if need be; use as hp_dims_text(&dims).text. */
typedef struct {
    char text[128];
} hp_dims_string;
hp_dims_string hp_dims_text(const hp_dims *dims);

/* Allocates a ring of `capacity` rows. Rows of a cache line or more start on one. */
bool hp_view_alloc(hp_view *view, const hp_tensor *tensor, int64_t capacity, hp_arena *arena,
                   hp_error *error);

/* The same ring, with a `base` that lets it address the `capacity` rows from `row` on. */
hp_view hp_view_at(const hp_view *view, int64_t row);

#endif
