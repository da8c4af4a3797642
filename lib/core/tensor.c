#include "core/tensor.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    FLAT_WIDTH = 16384,
    CACHE_BYTES = 8 << 20,  /* past this, a result has left the cache before it is read again */
    ALIASING_STRIDE = 1024, /* rows this far apart compete for the same few cache sets */
};

int64_t *hp_shape_axis(hp_shape *shape, hp_axis axis)
{
    int64_t *const fields[HP_AXES] = {&shape->w, &shape->h, &shape->d, &shape->c, &shape->n};
    return fields[axis];
}

int64_t hp_shape_count(const hp_shape *shape)
{
    return hp_mul(hp_mul(hp_mul(shape->n, shape->c), hp_mul(shape->d, shape->h)), shape->w);
}

int64_t hp_dims_count(const hp_dims *dims)
{
    int64_t count = 1;
    for (int i = 0; i < dims->rank; i++)
        count = hp_mul(count, dims->size[i]);
    return count;
}

bool hp_dims_equal(const hp_dims *a, const hp_dims *b)
{
    return a->rank == b->rank && memcmp(a->size, b->size, a->rank * sizeof *a->size) == 0;
}

bool hp_samples_check(int64_t count, const char *what, hp_error *error)
{
    return count <= HP_MAX_SAMPLES ||
           hp_fail(error, "the %s has over the limit of 2^40 samples; work on it in parts", what);
}

bool hp_shape_check(const hp_shape *shape, int64_t max_pixels, const char *what, hp_error *error)
{
    bool too_long = hp_max(shape->d, hp_max(shape->h, shape->w)) > HP_MAX_SIDE;
    if (!too_long && hp_mul(hp_mul(shape->d, shape->h), shape->w) <= max_pixels)
        return hp_samples_check(hp_shape_count(shape), what, error);
    char size[80];
    int length = snprintf(size, sizeof size, "%" PRId64 "x%" PRId64, shape->w, shape->h);
    if (shape->d > 1)
        snprintf(size + length, sizeof size - length, "x%" PRId64, shape->d);
    if (too_long)
        return hp_fail(error,
                       "the %s of %s has a side over the limit of %" PRId64
                       ", which --max-pixels does not raise; work on it in parts",
                       what, size, HP_MAX_SIDE);
    return hp_fail(error,
                   "the %s of %s has more than %" PRId64
                   " pixels; raise --max-pixels if that is intended",
                   what, size, max_pixels);
}

void hp_dims_axes(int rank, bool channels_last, hp_axis axes[HP_AXES])
{
    int i = 0;
    if (rank >= 4)
        axes[i++] = HP_AXIS_N;
    if (rank >= 3 && !channels_last)
        axes[i++] = HP_AXIS_C;
    if (rank == 5)
        axes[i++] = HP_AXIS_D;
    axes[i++] = HP_AXIS_H;
    axes[i++] = HP_AXIS_W;
    if (rank >= 3 && channels_last)
        axes[i] = HP_AXIS_C;
}

hp_shape hp_shape_from_dims(const hp_dims *dims, bool channels_last)
{
    hp_shape shape = {1, 1, 1, 1, 1};
    hp_axis axes[HP_AXES] = {0};
    hp_dims_axes(dims->rank, channels_last, axes);
    for (int i = 0; i < dims->rank; i++)
        *hp_shape_axis(&shape, axes[i]) = dims->size[i];
    return shape;
}

hp_dims hp_dims_from_shape(hp_shape shape, int rank, bool channels_last)
{
    hp_dims dims = {.rank = rank};
    hp_axis axes[HP_AXES] = {0};
    hp_dims_axes(rank, channels_last, axes);
    for (int i = 0; i < rank; i++)
        dims.size[i] = *hp_shape_axis(&shape, axes[i]);
    return dims;
}

hp_shape hp_shape_flat(int64_t count)
{
    int64_t width = hp_clamp(count, 1, FLAT_WIDTH);
    return (hp_shape){1, 1, 1, hp_max(hp_div_up(count, width), 1), width};
}

hp_dims_string hp_dims_text(const hp_dims *dims)
{
    enum { LONGEST_ENTRY = 32 };
    hp_dims_string string = {"("};
    size_t length = 1;
    int i = 0;
    for (; i < dims->rank && length < sizeof string.text - LONGEST_ENTRY; i++)
        length += snprintf(string.text + length, sizeof string.text - length, "%s%" PRId64,
                           i ? ", " : "", dims->size[i]);
    const char *end = i < dims->rank ? ", ...)" : dims->rank == 1 ? ",)" : ")";
    snprintf(string.text + length, sizeof string.text - length, "%s", end);
    return string;
}

static int64_t padded_stride(int64_t bytes)
{
    if (bytes < HP_ALIGNMENT)
        return bytes;
    bytes = hp_round_up(bytes, HP_ALIGNMENT);
    return bytes % ALIASING_STRIDE ? bytes : bytes + HP_ALIGNMENT;
}

bool hp_view_alloc(hp_view *view, const hp_tensor *tensor, int64_t capacity, hp_arena *arena,
                   hp_error *error)
{
    *view = (hp_view){.tensor = *tensor, .capacity = capacity};
    view->row_stride = padded_stride(hp_tensor_row_bytes(tensor));
    view->plane_stride = padded_stride(hp_mul(view->row_stride, capacity));
    int64_t bytes = hp_mul(view->plane_stride, hp_tensor_planes(tensor));
    view->uncached = bytes > CACHE_BYTES && view->row_stride % HP_ALIGNMENT == 0;
    view->data = hp_arena_alloc(arena, bytes, 1, error);
    return view->data != NULL;
}

hp_view hp_view_at(const hp_view *view, int64_t row)
{
    hp_view moved = *view;
    if (view->capacity)
        moved.base = row - row % view->capacity;
    return moved;
}
