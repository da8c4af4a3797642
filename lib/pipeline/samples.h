/* Reading a view's samples one by one, whatever their type and layout, to measure them. */
#ifndef HP_PIPELINE_SAMPLES_H
#define HP_PIPELINE_SAMPLES_H

#include "core/fp16.h"
#include "core/tensor.h"

/* The samples of one row of one slice of one channel. */
typedef struct {
    const uint8_t *at;
    int64_t stride, count;
    hp_type type;
} hp_samples;

/* `plane` is c * D + z. `total` counts the array's samples: a flat tensor's last row has fewer. */
static inline hp_samples hp_samples_of(const hp_view *view, int64_t plane, int64_t row,
                                       int64_t total)
{
    const hp_tensor *tensor = &view->tensor;
    hp_shape shape = tensor->shape;
    int64_t bytes = hp_type_bytes(tensor->type), count = hp_min(shape.w, total - row * shape.w);
    if (!tensor->interleaved)
        return (hp_samples){hp_view_row(view, plane, row), bytes, count, tensor->type};
    return (hp_samples){hp_view_row(view, plane % shape.d, row) + plane / shape.d * bytes,
                        shape.c * bytes, count, tensor->type};
}

/* Sample `x`. An integer is not scaled. */
HP_INLINE float hp_samples_get(const hp_samples *samples, int64_t x)
{
    const void *at = samples->at + x * samples->stride;
    switch (samples->type) {
    case HP_U8:
        return *(const uint8_t *)at;
    case HP_U16:
        return *(const uint16_t *)at;
    case HP_F16:
        return hp_half_widen(*(const uint16_t *)at);
    default:
        return *(const float *)at;
    }
}

#endif
