/* IEEE binary16 to and from binary32, without hardware support. */
#ifndef HP_CORE_FP16_H
#define HP_CORE_FP16_H

#include <stdint.h>
#include <string.h>

#include "core/compiler.h"

#define HP_HALF_MAX 65504.0f
#define HP_HALF_OVERFLOW 65520.0f /* the least magnitude that rounds to infinity */

HP_INLINE uint32_t hp_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

HP_INLINE float hp_float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Exact. */
HP_INLINE float hp_half_widen(uint16_t half)
{
    uint32_t sign = (uint32_t)(half & 0x8000) << 16;
    uint32_t magnitude = half & 0x7fffu;
    if (magnitude < 0x400) /* subnormal: a count of the smallest step */
        return hp_float_from_bits(sign | hp_float_bits((float)magnitude * 0x1p-24f));
    uint32_t rebias = magnitude >= 0x7c00 ? 255 - 31 : 127 - 15;
    return hp_float_from_bits(sign | ((magnitude << 13) + (rebias << 23)));
}

/* Rounds to nearest, ties to even; keeps subnormals and NaN. */
HP_INLINE uint16_t hp_half_round(float value)
{
    uint32_t bits = hp_float_bits(value) & 0x7fffffffu;
    uint32_t sign = (hp_float_bits(value) >> 16) & 0x8000u;
    float magnitude = hp_float_from_bits(bits);
    uint32_t half;
    if (bits > 0x7f800000u)
        half = 0x7e00u | ((bits >> 13) & 0x3ffu);
    else if (magnitude >= HP_HALF_OVERFLOW)
        half = 0x7c00u;
    else if (magnitude < 0x1p-14f) /* floats from 0.5 up step by 2^-24, so the addition rounds */
        half = hp_float_bits(magnitude + 0.5f) - hp_float_bits(0.5f);
    else
        half = (bits - ((127u - 15) << 23) + 0xfffu + ((bits >> 13) & 1)) >> 13;
    return (uint16_t)(sign | half);
}

#endif
