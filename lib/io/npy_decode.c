#include "io/npy_decode.h"

#include <math.h>
#include <string.h>

hp_type hp_npy_decoded_type(hp_npy_type type)
{
    if (type.kind == 'u' && type.bytes <= 2)
        return type.bytes == 1 ? HP_U8 : HP_U16;
    return type.kind == 'f' && type.bytes == 2 ? HP_F16 : HP_F32;
}

static bool keeps_its_bits(hp_npy_type type)
{
    return hp_npy_decoded_type(type) != HP_F32 || (type.kind == 'f' && type.bytes == 4);
}

bool hp_npy_is_native(hp_npy_type type)
{
    return keeps_its_bits(type) && !type.big_endian;
}

static void reverse_bytes(uint8_t *samples, int bytes, int64_t count)
{
    for (; count > 0; count--, samples += bytes) {
        for (int low = 0, high = bytes - 1; low < high; low++, high--) {
            uint8_t byte = samples[low];
            samples[low] = samples[high];
            samples[high] = byte;
        }
    }
}

#define WIDEN(type)                                                                                \
    for (int64_t i = 0; i < count; i++) {                                                          \
        type value;                                                                                \
        memcpy(&value, (const uint8_t *)stored + i * sizeof value, sizeof value);                  \
        floats[i] = (float)value;                                                                  \
    }

static int64_t narrow_doubles(const uint8_t *stored, float *floats, int64_t count)
{
    int32_t infinite = 0;
    for (int64_t i = 0; i < count; i++) {
        double value;
        memcpy(&value, stored + i * sizeof value, sizeof value);
        floats[i] = (float)value;
        infinite |= fabsf(floats[i]) == INFINITY;
    }
    /* Counting apart, and seldom, leaves the loop above to the vectoriser. */
    int64_t overflows = 0;
    for (int64_t i = 0; infinite && i < count; i++) {
        double value;
        memcpy(&value, stored + i * sizeof value, sizeof value);
        overflows += isfinite(value) && isinf(floats[i]);
    }
    return overflows;
}

int64_t hp_npy_decode(hp_npy_type type, void *stored, void *decoded, int64_t count)
{
    float *floats = decoded;
    if (type.big_endian)
        reverse_bytes(stored, type.bytes, count);
    if (keeps_its_bits(type)) {
        memcpy(decoded, stored, count * type.bytes);
    } else if (type.kind == 'b') {
        for (int64_t i = 0; i < count; i++)
            floats[i] = ((const uint8_t *)stored)[i] ? 1 : 0;
    } else if (type.kind == 'f') {
        return narrow_doubles(stored, floats, count);
    } else if (type.kind == 'u' && type.bytes == 4) {
        WIDEN(uint32_t)
    } else if (type.kind == 'u') {
        WIDEN(uint64_t)
    } else if (type.bytes == 1) {
        WIDEN(int8_t)
    } else if (type.bytes == 2) {
        WIDEN(int16_t)
    } else if (type.bytes == 4) {
        WIDEN(int32_t)
    } else {
        WIDEN(int64_t)
    }
    return 0;
}
