/* The vector primitives that only the warp of bytes needs. The scalar ones state the contracts. */
#ifndef HP_CPU_WARP_BYTES_PRIMITIVES_H
#define HP_CPU_WARP_BYTES_PRIMITIVES_H

#include "cpu/simd/memory.h"

/* vf_from_byte leaves its result multiplied by this power of two, which saves an instruction. */
#if defined(HP_FOR_avx512)
#define BYTE_SCALE 0x1p32f
#else
#define BYTE_SCALE 256.0f

/* For every byte x, this rounds as 256 * x / 255 does. */
HP_INLINE vf scale_byte(vi byte)
{
    const vf x = vf_from_int(byte);
    return vf_fma(x, vf_set(1.0f / 255), x);
}
#endif

#if defined(HP_FOR_neon) || defined(HP_FOR_avx2)
/* A lane's first and last bytes need no shuffle. The - 256 sets the other indices to 255, which
 * gives 0. */
HP_INLINE vf vf_from_byte(vi word, int k)
{
    if (k == 0)
        return scale_byte(word & 255);
    if (k == 3)
        return scale_byte((vi)((vu)word >> 24));
    return scale_byte(vi_shuffle_quads(word, vi_lanes() % 4 * 4 + k - 256));
}
#endif

#if defined(HP_FOR_scalar)

/* Byte `k` of each lane, as hp_dequantize gives it, times BYTE_SCALE. */
HP_INLINE vf vf_from_byte(vi word, int k)
{
    return scale_byte(word >> 8 * k & 255);
}

/* The even or the odd lanes: in each four, two of `a` and then two of `b`. */
HP_INLINE vi vi_unzip(vi a, vi b, bool odd)
{
    return odd ? b : a;
}

/* Stores the low three bytes of each lane, with no gaps. */
HP_INLINE void vi_store_u24(uint8_t *to, vi value)
{
    memcpy(to, &value, 3);
}

#elif defined(HP_FOR_neon)

HP_INLINE vi vi_unzip(vi a, vi b, bool odd)
{
    return odd ? vuzp2q_s32(a, b) : vuzp1q_s32(a, b);
}

HP_INLINE void vi_store_u24(uint8_t *to, vi value)
{
    const uint8x16_t order = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
    const uint8x16_t packed = vqtbl1q_u8((uint8x16_t)value, order);
    memcpy(to, &packed, 12);
}

#elif defined(HP_FOR_avx2)

HP_INLINE vi vi_unzip(vi a, vi b, bool odd)
{
    return (vi)(odd ? _mm256_shuffle_ps((vf)a, (vf)b, 0xdd)
                    : _mm256_shuffle_ps((vf)a, (vf)b, 0x88));
}

/* As two stores that overlap. */
HP_INLINE void vi_store_u24(uint8_t *to, vi value)
{
    const __m256i order = _mm256_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0, 0, 1,
                                           2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    const __m256i packed = _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8((__m256i)value, order),
                                                       (__m256i)(vi){0, 1, 2, 4, 2, 4, 5, 6});
    _mm256_storeu2_m128i((void *)(to + 8), (void *)to, packed);
}

#else

/* In binary, byte / 255 is that byte repeated for ever, and four repeats are enough. The first bit
 * that a float drops is a repeat of its leading 1, so rounding to nearest always rounds up. */
HP_INLINE vf vf_from_byte(vi word, int k)
{
    const vi repeats = (vi_lanes() % 4 * 4 + k) * 0x01010101;
    return _mm512_cvt_roundepu32_ps(_mm512_shuffle_epi8((__m512i)word, (__m512i)repeats),
                                    _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC);
}

HP_INLINE vi vi_unzip(vi a, vi b, bool odd)
{
    return (vi)(odd ? _mm512_shuffle_ps((vf)a, (vf)b, 0xdd)
                    : _mm512_shuffle_ps((vf)a, (vf)b, 0x88));
}

/* As two stores that overlap, since a masked one is slow on Zen. */
HP_INLINE void vi_store_u24(uint8_t *to, vi value)
{
    const __m128i order = _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    const vi words = {0, 1, 2, 4, 5, 6, 8, 9, 5, 6, 8, 9, 10, 12, 13, 14};
    const __m512i packed = _mm512_permutexvar_epi32(
        (__m512i)words, _mm512_shuffle_epi8((__m512i)value, _mm512_broadcast_i32x4(order)));
    _mm256_storeu_si256((void *)to, _mm512_castsi512_si256(packed));
    _mm256_storeu_si256((void *)(to + 16), _mm512_extracti64x4_epi64(packed, 1));
}

#endif

#endif
