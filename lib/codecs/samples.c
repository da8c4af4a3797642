#include "codecs/samples.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/fp16.h"
#include "core/samples.h"

void hp_reverse_bytes(void *samples, int sample_bytes, int64_t count)
{
    uint8_t *bytes = samples;
    for (int64_t i = 0; sample_bytes == 2 && i < count; i++) { /* the usual size, in vectors */
        uint16_t sample;
        memcpy(&sample, bytes + 2 * i, sizeof sample);
        sample = (uint16_t)(sample << 8 | sample >> 8);
        memcpy(bytes + 2 * i, &sample, sizeof sample);
    }
    for (; sample_bytes > 2 && count > 0; count--, bytes += sample_bytes) {
        for (int low = 0, high = sample_bytes - 1; low < high; low++, high--) {
            uint8_t byte = bytes[low];
            bytes[low] = bytes[high];
            bytes[high] = byte;
        }
    }
}

void hp_pack_levels(uint8_t *to, const void *levels, hp_type type, int64_t count, int top, int bits)
{
    int bytes = hp_type_bytes(type), held = 0;
    uint32_t window = 0, full = (uint32_t)hp_type_max(type);
    for (int64_t i = 0; i < count; i++) {
        uint16_t level = 0;
        memcpy(&level, (const uint8_t *)levels + i * bytes, bytes);
        window =
            window << bits | (type == HP_BOOL ? level != 0 : hp_level_rescale(level, full, top));
        for (held += bits; held >= 8; held -= 8)
            *to++ = (uint8_t)(window >> (held - 8));
    }
    if (held)
        *to = (uint8_t)(window << (8 - held));
}

#define CONVERT(type, value_of)                                                                    \
    for (int64_t i = 0; i < count; i++) {                                                          \
        type value;                                                                                \
        memcpy(&value, (const uint8_t *)stored + i * sizeof value, sizeof value);                  \
        floats[i] = (float)(value_of);                                                             \
    }                                                                                              \
    break

static void convert(hp_type type, const void *stored, float *floats, int64_t count)
{
    switch (type) {
    case HP_BOOL:
        CONVERT(uint8_t, value != 0);
    case HP_U32:
        CONVERT(uint32_t, value);
    case HP_U64:
        CONVERT(uint64_t, value);
    case HP_I8:
        CONVERT(int8_t, value);
    case HP_I16:
        CONVERT(int16_t, value);
    case HP_I32:
        CONVERT(int32_t, value);
    case HP_I64:
        CONVERT(int64_t, value);
    case HP_F64:
        CONVERT(double, value);
    case HP_F32:
    case HP_F16:
    case HP_BF16:
    case HP_U8:
    case HP_U16:
        break;
    }
}

/* Of the two floats around `exact`, one of which is `nearest`, the one whose last bit is set. */
static float rounded_to_odd(float nearest, double exact)
{
    uint32_t bits = hp_float_bits(nearest) - (fabs((double)nearest) > fabs(exact));
    return hp_float_from_bits(bits | (nearest != exact));
}

int64_t hp_decode_opaque(hp_type type, const void *stored, float *floats, int64_t count,
                         hp_narrowing narrowing)
{
    convert(type, stored, floats, count);
    for (int64_t i = 0; narrowing && type == HP_F64 && i < count; i++) {
        double value;
        memcpy(&value, (const uint8_t *)stored + i * sizeof value, sizeof value);
        floats[i] = rounded_to_odd(floats[i], value);
    }
    /* Only large values can be lost. Looking for one first leaves both loops to the vectoriser. */
    bool to_half = narrowing == HP_LOADED_AS_HALF;
    float least_at_risk = type == HP_F64 ? INFINITY : to_half ? 0x1p11f : 0x1p24f;
    int32_t at_risk = 0;
    for (int64_t i = 0; i < count; i++)
        at_risk |= fabsf(floats[i]) >= least_at_risk;
    hp_samples samples = {stored, hp_type_bytes(type), count, type};
    int64_t lost = 0;
    for (int64_t i = 0; at_risk && i < count; i++) {
        long double value = hp_samples_exact(&samples, i);
        if (type == HP_F64)
            lost += isfinite(value) && isinf(floats[i]);
        else
            lost += value != (to_half ? hp_half_widen(hp_half_round(floats[i])) : floats[i]);
    }
    return lost;
}

void hp_encode_opaque(hp_type type, const float *floats, void *stored, int64_t count)
{
    char kind = hp_type_kind(type);
    int bytes = hp_type_bytes(type);
    long double end = kind == 'b' ? 2 : ldexpl(1, 8 * bytes - (kind == 'i'));
    for (int64_t i = 0; i < count; i++) {
        double wide = floats[i];
        long double whole =
            isnan(wide) ? 0 : fminl(fmaxl(rint(wide), kind == 'i' ? -end : 0), end - 1);
        uint64_t bits = whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
        memcpy((uint8_t *)stored + i * bytes, kind == 'f' ? (void *)&wide : &bits, bytes);
    }
}

void hp_warn_of_lost_samples(hp_type type, int64_t count, hp_warnings *warnings)
{
    const char *plural = count == 1 ? "" : "s";
    if (count && type == HP_F64)
        hp_warn(warnings,
                "%" PRId64 " finite fp64 value%s overflowed fp32 to infinity on loading; "
                "replace or clip them first",
                count, plural);
    else if (count)
        hp_warn(warnings,
                "loading it as floats changed %" PRId64
                " large integer%s; --keep-type keeps an input's, where no step blends or does "
                "arithmetic",
                count, plural);
}
