/* CUDA's half conversions, for the test build on the CPU. */
#ifndef HP_CUDA_HOST_CUDA_FP16_H
#define HP_CUDA_HOST_CUDA_FP16_H

#include "core/fp16.h"

struct __half {
    uint16_t bits;
};

inline __half __ushort_as_half(uint16_t bits)
{
    return {bits};
}

inline uint16_t __half_as_ushort(__half half)
{
    return half.bits;
}

static inline float __half2float(__half half)
{
    return hp_half_widen(half.bits);
}

/* The hardware has one NaN, whatever it is given. */
static inline __half __float2half_rn(float value)
{
    return {value != value ? (uint16_t)0x7fff : hp_half_round(value)};
}

#endif
