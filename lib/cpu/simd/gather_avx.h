/* Gathers of eight lanes from plain loads, for both x86 primitives files. The gather instructions
 * are slower than this on AMD, and on Intel since the fix for Downfall. */
#ifndef HP_CPU_SIMD_GATHER_AVX_H
#define HP_CPU_SIMD_GATHER_AVX_H

#include <immintrin.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "core/compiler.h"

/* Each spreads what is at one address over a vector. Such a load costs no shuffle, and blends then
 * put the lanes together on any port. */
HP_INLINE __m256 avx_spread32(const uint8_t *base, int32_t at, int scale, int bytes)
{
    const uint8_t *from = base + (int64_t)at * scale;
    int16_t half;
    float word;
    memcpy(bytes == 2 ? (void *)&half : (void *)&word, from, bytes);
    if (bytes == 4)
        return _mm256_set1_ps(word);
    return _mm256_castsi256_ps(bytes == 2 ? _mm256_set1_epi16(half)
                                          : _mm256_set1_epi8((char)*from));
}

HP_INLINE __m256 avx_spread128(const uint8_t *base, int32_t at, int scale)
{
    return _mm256_broadcast_ps((const __m128 *)(const void *)(base + (int64_t)at * scale));
}

HP_INLINE __m256 avx_spread64(const uint8_t *base, int32_t at, int scale)
{
    double bits;
    memcpy(&bits, base + (int64_t)at * scale, sizeof bits);
    return _mm256_castpd_ps(_mm256_set1_pd(bits));
}

HP_INLINE __m256 avx_gather32(const uint8_t *base, const int32_t *at, int scale, int bytes)
{
    __m256 pair[4];
    HP_UNROLL
    for (int64_t i = 0; i < 4; i++)
        pair[i] = _mm256_blend_ps(avx_spread32(base, at[2 * i], scale, bytes),
                                  avx_spread32(base, at[2 * i + 1], scale, bytes), 0xaa);
    return _mm256_blend_ps(_mm256_blend_ps(pair[0], pair[1], 0xcc),
                           _mm256_blend_ps(pair[2], pair[3], 0xcc), 0xf0);
}

/* 64 bits each from at[0], at[1], at[4] and at[5]: the order that shuffling two of these undoes. */
HP_INLINE __m256 avx_gather64(const uint8_t *base, const int32_t *at, int scale)
{
    __m256 low =
        _mm256_blend_ps(avx_spread64(base, at[0], scale), avx_spread64(base, at[1], scale), 0xcc);
    __m256 high =
        _mm256_blend_ps(avx_spread64(base, at[4], scale), avx_spread64(base, at[5], scale), 0xcc);
    return _mm256_blend_ps(low, high, 0xf0);
}

/* 128 bits each from at[0] and at[4]. */
HP_INLINE __m256 avx_gather128(const uint8_t *base, const int32_t *at, int scale)
{
    __m256 low =
        _mm256_castps128_ps256(_mm_loadu_ps((const void *)(base + (int64_t)at[0] * scale)));
    return _mm256_blend_ps(low, avx_spread128(base, at[4], scale), 0xf0);
}

HP_INLINE __m256 avx_gather_run(const uint8_t *base, const int32_t *at, int scale, int bytes)
{
    if (bytes <= 4)
        return avx_gather32(base, at, scale, bytes);
    return bytes == 8 ? avx_gather64(base, at, scale) : avx_gather128(base, at, scale);
}

/* Eight lanes of vi_gather_runs. */
HP_INLINE __m256 avx_gather_in_order(const uint8_t *base, const int32_t *at, int bytes)
{
    return bytes == 16 ? avx_gather128(base, at, 1)
                       : avx_gather64(base, (int32_t[]){at[0], at[2], 0, 0, at[4], at[6]}, 1);
}

/* The halves that widen to what avx_gather64 (for 2) or avx_gather128 (for 4) gives of floats. */
HP_INLINE __m128i avx_gather_halves(const uint16_t *base, const int32_t *at, int count)
{
    if (count == 4)
        return _mm_castps_si128(
            _mm_loadh_pi(_mm_castsi128_ps(_mm_loadl_epi64((const void *)(base + at[0]))),
                         (const void *)(base + at[4])));
#ifdef HP_FOR_avx2
    /* Fewer instructions than spreads and blends. With AVX-512, all would wait for one port. */
    int32_t word[4];
    HP_UNROLL
    for (int i = 0; i < 4; i++)
        memcpy(&word[i], base + at[i + i / 2 * 2], 4);
    const __m128i two = _mm_insert_epi32(_mm_cvtsi32_si128(word[0]), word[1], 1);
    return _mm_insert_epi32(_mm_insert_epi32(two, word[2], 2), word[3], 3);
#else
    __m128 pair[4];
    HP_UNROLL
    for (int i = 0; i < 4; i++)
        pair[i] =
            _mm256_castps256_ps128(avx_spread32((const uint8_t *)base, at[i + i / 2 * 2], 2, 4));
    return _mm_castps_si128(_mm_blend_ps(_mm_blend_ps(pair[0], pair[1], 0xa),
                                         _mm_blend_ps(pair[2], pair[3], 0xa), 0xc));
#endif
}

/* The shuffle that transposes four words of four bytes. */
HP_INLINE __m128i avx_transposed_bytes(void)
{
    return _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
}

/* The byte shuffle for vi_byte_pair. An index with its top bit set gives 0. */
HP_INLINE __m128i avx_byte_pair_order(bool upper)
{
    return upper ? _mm_setr_epi8(2, -1, 3, -1, 6, -1, 7, -1, 10, -1, 11, -1, 14, -1, 15, -1)
                 : _mm_setr_epi8(0, -1, 1, -1, 4, -1, 5, -1, 8, -1, 9, -1, 12, -1, 13, -1);
}

#endif
