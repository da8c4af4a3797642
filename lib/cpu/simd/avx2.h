/* The primitives for AVX2 with FMA and F16C. Contracts: core/lane.h, cpu/simd/scalar.h. */
#ifndef HP_CPU_SIMD_AVX2_H
#define HP_CPU_SIMD_AVX2_H

#include <stdbool.h>

#include "cpu/simd/gather_avx.h"

#define LANES 8
#define RUN_LANES 4 /* on Zen, permuting across the halves takes twice as long */
typedef float vf __attribute__((vector_size(32)));
typedef int32_t vi __attribute__((vector_size(32)));
typedef uint32_t vu __attribute__((vector_size(32)));
typedef __m256 vm;

/* clang-format off */
HP_INLINE vf vf_set(float value) { return _mm256_set1_ps(value); }
HP_INLINE vi vi_set(int32_t value) { return (vi)_mm256_set1_epi32(value); }
HP_INLINE vf vf_fma(vf a, vf b, vf c) { return _mm256_fmadd_ps(a, b, c); }
HP_INLINE vf vf_sqrt(vf a) { return _mm256_sqrt_ps(a); }
HP_INLINE vf vf_floor(vf a) { return _mm256_floor_ps(a); }
HP_INLINE vf vf_min(vf a, vf b) { return _mm256_min_ps(a, b); }
HP_INLINE vf vf_max(vf a, vf b) { return _mm256_max_ps(a, b); }
HP_INLINE vi vi_clamp(vi a, int32_t low, int32_t high) { return (vi)_mm256_min_epi32(_mm256_max_epi32((__m256i)a, (__m256i)vi_set(low)), (__m256i)vi_set(high)); }
HP_INLINE vf vf_from_int(vi a) { return _mm256_cvtepi32_ps((__m256i)a); }
HP_INLINE vi vi_round(vf a) { return (vi)_mm256_cvtps_epi32(a); }
HP_INLINE vi vi_from_bits(vf a) { return (vi)a; }
HP_INLINE vf vf_from_bits(vi a) { return (vf)a; }
HP_INLINE vm vf_less(vf a, vf b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
HP_INLINE vm vf_equal(vf a, vf b) { return _mm256_cmp_ps(a, b, _CMP_EQ_OQ); }
HP_INLINE vm vi_less(vi a, vi b) { return (vm)(a < b); }
HP_INLINE vm vm_and(vm a, vm b) { return _mm256_and_ps(a, b); }
HP_INLINE vm vm_or(vm a, vm b) { return _mm256_or_ps(a, b); }
HP_INLINE unsigned vm_bits(vm a) { return (unsigned)_mm256_movemask_ps(a); }
HP_INLINE vf vf_select(vm mask, vf yes, vf no) { return _mm256_blendv_ps(no, yes, mask); }

HP_INLINE vi vi_load(const void *from) { return (vi)_mm256_loadu_si256(from); }
HP_INLINE vi vi_load_u16(const void *from) { return (vi)_mm256_cvtepu16_epi32(_mm_loadu_si128(from)); }
HP_INLINE vi vi_load_u8(const void *from) { return (vi)_mm256_cvtepu8_epi32(_mm_loadl_epi64(from)); }
HP_INLINE vf vf_load_f16(const void *from) { return _mm256_cvtph_ps(_mm_loadu_si128(from)); }
HP_INLINE vf vf_permute(vf value, vi index) { return _mm256_permutevar_ps(value, (__m256i)index); }
HP_INLINE vf vf_in_register(vf value) { __asm__("" : "+v"(value)); return value; }
HP_INLINE void v_fence(void) { _mm_sfence(); }
/* clang-format on */

HP_INLINE vf vf_load_runs(const float *const from[2], int64_t at)
{
    return _mm256_blend_ps(_mm256_castps128_ps256(_mm_loadu_ps(from[0] + at)),
                           _mm256_broadcast_ps((const void *)(from[1] + at)), 0xf0);
}

HP_INLINE __m128i avx_pack16(vi value)
{
    __m256i words = (__m256i)value;
    return _mm_packus_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
}

HP_INLINE void vi_store_u16(void *to, vi value)
{
    _mm_storeu_si128(to, avx_pack16(value));
}

HP_INLINE void vi_store_u8(void *to, vi value)
{
    __m128i halves = avx_pack16(value);
    _mm_storel_epi64(to, _mm_packus_epi16(halves, halves));
}

HP_INLINE void vi_store(void *to, vi value, bool stream)
{
    if (stream)
        _mm256_stream_si256(to, (__m256i)value);
    else
        _mm256_storeu_si256(to, (__m256i)value);
}

HP_INLINE void vf_store_f16(void *to, vf value, bool stream)
{
    __m128i halves = _mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT);
    __asm__("" : "+x"(halves)); /* folded into the store, it runs at half the rate on Zen */
    if (stream)
        _mm_stream_si128(to, halves);
    else
        _mm_storeu_si128(to, halves);
}

HP_INLINE vf vf_from_half_bits(vi bits)
{
    return _mm256_cvtph_ps(avx_pack16(bits & 0xffff));
}

HP_INLINE vi vi_byte_pair(vi word, bool upper)
{
    return (vi)_mm256_shuffle_epi8((__m256i)word,
                                   _mm256_broadcastsi128_si256(avx_byte_pair_order(upper)));
}

HP_INLINE void vi_zip_bytes(vi a, vi b, vi pairs[4])
{
    __m256i zero = _mm256_setzero_si256();
    __m256i low = _mm256_unpacklo_epi8((__m256i)a, (__m256i)b),
            high = _mm256_unpackhi_epi8((__m256i)a, (__m256i)b);
    pairs[0] = (vi)_mm256_unpacklo_epi8(low, zero);
    pairs[1] = (vi)_mm256_unpackhi_epi8(low, zero);
    pairs[2] = (vi)_mm256_unpacklo_epi8(high, zero);
    pairs[3] = (vi)_mm256_unpackhi_epi8(high, zero);
}

HP_INLINE void vi_zip_halves(vi a, vi b, vi pairs[2])
{
    pairs[0] = (vi)_mm256_unpacklo_epi16((__m256i)a, (__m256i)b);
    pairs[1] = (vi)_mm256_unpackhi_epi16((__m256i)a, (__m256i)b);
}

HP_INLINE vi vi_pack_quads(const vi value[4])
{
    return (vi)_mm256_packus_epi16(_mm256_packs_epi32((__m256i)value[0], (__m256i)value[1]),
                                   _mm256_packs_epi32((__m256i)value[2], (__m256i)value[3]));
}

HP_INLINE vi vi_pack_bytes(const vi value[4], bool by_lane)
{
    const vi order = {0, 4, 1, 5, 2, 6, 3, 7};
    __m256i bytes = (__m256i)vi_pack_quads(value);
    if (by_lane)
        return (vi)_mm256_shuffle_epi8(bytes, _mm256_broadcastsi128_si256(avx_transposed_bytes()));
    return (vi)_mm256_permutevar8x32_epi32(bytes, (__m256i)order);
}

/* For kernel_layout.h. A quad is 16 bytes of a vector; in memory they are `stride` bytes apart. */
#define HAS_QUADS

HP_INLINE vi vi_load_quads(const uint8_t *from, int64_t stride)
{
    return (vi)_mm256_loadu2_m128i((const void *)(from + stride), (const void *)from);
}

HP_INLINE void vi_store_quads(uint8_t *to, int64_t stride, vi value)
{
    _mm256_storeu2_m128i((void *)(to + stride), (void *)to, (__m256i)value);
}

HP_INLINE vi vi_shuffle_quads(vi value, vi order)
{
    return (vi)_mm256_shuffle_epi8((__m256i)value, (__m256i)order);
}

HP_INLINE vi vi_gather_runs(const uint8_t *base, const int32_t *at, int bytes)
{
    return (vi)avx_gather_in_order(base, at, bytes);
}

/* The bits of hp_dequantize for bytes, with one instruction for the FMA units instead of two or
 * three. With the exponent of 2^15, a byte x counts as x / 256. */
#define HAS_LOAD_LEVELS
HP_INLINE vf vf_load_levels(const uint8_t *from)
{
    vf x = (vf)(vi_load_u8(from) | (vi)vf_set(0x1p15f)) - vf_set(0x1p15f);
    return vf_fma(x, vf_set(1.0f / 255), x);
}

/* The filter's sums wait for their loads, so three of these four are shuffles instead. */
#define HAS_SET_FOUR
HP_INLINE void vf_set_four(const float *from, vf each[4])
{
    const vf four = vf_in_register(avx_spread128((const uint8_t *)from, 0, 0));
    each[0] = _mm256_permute_ps(four, 0x00);
    each[1] = _mm256_permute_ps(four, 0x55);
    each[2] = _mm256_permute_ps(four, 0xaa);
    each[3] = _mm256_permute_ps(four, 0xff);
}

HP_INLINE vi vi_dot_pairs(vi a, vi b)
{
    return (vi)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}

HP_INLINE void vf_load_pairs(const float *from, vf *even, vf *odd)
{
    __m256 a = _mm256_loadu2_m128(from + 8, from), b = _mm256_loadu2_m128(from + 12, from + 4);
    *even = _mm256_shuffle_ps(a, b, 0x88);
    *odd = _mm256_shuffle_ps(a, b, 0xdd);
}

/* From the gathered runs of 1, 2 or 4 words to a vector for each word. */
HP_INLINE void avx_sort_words(const __m256 run[4], int words, vi word[4])
{
    if (words == 1) {
        word[0] = (vi)run[0];
    } else if (words == 2) {
        word[0] = (vi)_mm256_shuffle_ps(run[0], run[1], 0x88);
        word[1] = (vi)_mm256_shuffle_ps(run[0], run[1], 0xdd);
    } else {
        __m256 ab_low = _mm256_shuffle_ps(run[0], run[1], 0x44);
        __m256 ab_high = _mm256_shuffle_ps(run[0], run[1], 0xee);
        __m256 cd_low = _mm256_shuffle_ps(run[2], run[3], 0x44);
        __m256 cd_high = _mm256_shuffle_ps(run[2], run[3], 0xee);
        word[0] = (vi)_mm256_shuffle_ps(ab_low, cd_low, 0x88);
        word[1] = (vi)_mm256_shuffle_ps(ab_low, cd_low, 0xdd);
        word[2] = (vi)_mm256_shuffle_ps(ab_high, cd_high, 0x88);
        word[3] = (vi)_mm256_shuffle_ps(ab_high, cd_high, 0xdd);
    }
}

HP_INLINE void vi_transpose_quads(vi value[4])
{
    avx_sort_words((__m256[]){(vf)value[0], (vf)value[1], (vf)value[2], (vf)value[3]}, 4, value);
}

HP_INLINE vi vi_load_from_rows(const uint8_t *const *rows, int64_t at)
{
    return (vi)_mm256_loadu2_m128i((const void *)(rows[4] + at), (const void *)(rows[0] + at));
}

HP_INLINE void vi_store_to_rows(uint8_t *const *rows, int64_t at, vi value)
{
    _mm256_storeu2_m128i((void *)(rows[4] + at), (void *)(rows[0] + at), (__m256i)value);
}

HP_INLINE void vi_gather(const uint8_t *base, const int32_t *at, int scale, int bytes, vi word[4])
{
    const int words = (bytes + 3) / 4;
    __m256 run[4];
    HP_UNROLL
    for (int i = 0; i < words; i++, at += 4 / words)
        run[i] = avx_gather_run(base, at, scale, bytes);
    avx_sort_words(run, words, word);
}

HP_INLINE void vi_gather_halves(const uint16_t *base, const int32_t *at, int count, vi word[4])
{
    __m256 run[4];
    HP_UNROLL
    for (int i = 0; i < count; i++, at += 4 / count)
        run[i] = _mm256_cvtph_ps(avx_gather_halves(base, at, count));
    avx_sort_words(run, count, word);
}

#endif
