/* Reading a view's samples one by one, whatever their type and layout, to measure them. */
#ifndef HP_CORE_SAMPLES_H
#define HP_CORE_SAMPLES_H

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

/* Sample `x`, exactly: a long double holds every 64-bit integer. A level is not scaled. */
static inline long double hp_samples_exact(const hp_samples *samples, int64_t x)
{
    const void *at = samples->at + x * samples->stride;
    switch (samples->type) {
    case HP_F32:
        return *(const float *)at;
    case HP_F16:
        return hp_half_widen(*(const uint16_t *)at);
    case HP_BF16:
        return hp_float_from_bits((uint32_t) * (const uint16_t *)at << 16);
    case HP_U8:
        return *(const uint8_t *)at;
    case HP_U16:
        return *(const uint16_t *)at;
    case HP_U32:
        return *(const uint32_t *)at;
    case HP_U64:
        return *(const uint64_t *)at;
    case HP_I8:
        return *(const int8_t *)at;
    case HP_I16:
        return *(const int16_t *)at;
    case HP_I32:
        return *(const int32_t *)at;
    case HP_I64:
        return *(const int64_t *)at;
    case HP_F64:
        return *(const double *)at;
    case HP_BOOL:
        break;
    }
    return *(const uint8_t *)at != 0;
}

/* The same as a double, which is much quicker for the types that plans work on. */
HP_INLINE double hp_samples_get(const hp_samples *samples, int64_t x)
{
    const void *at = samples->at + x * samples->stride;
    return samples->type == HP_U8    ? *(const uint8_t *)at
           : samples->type == HP_U16 ? *(const uint16_t *)at
           : samples->type == HP_F16 ? hp_half_widen(*(const uint16_t *)at)
           : samples->type == HP_F32 ? *(const float *)at
                                     : (double)hp_samples_exact(samples, x);
}

#endif
