/* The primitives for AVX-512 F, BW, DQ and VL. Contracts: core/lane.h, cpu/simd/scalar.h. */
#ifndef HP_CPU_SIMD_AVX512_H
#define HP_CPU_SIMD_AVX512_H

#include <stdbool.h>

#include "cpu/simd/gather_avx.h"

#define LANES 16
#define RUN_LANES LANES
typedef float vf __attribute__((vector_size(64)));
typedef int32_t vi __attribute__((vector_size(64)));
typedef uint32_t vu __attribute__((vector_size(64)));
typedef __mmask16 vm;

/* clang-format off */
HP_INLINE vf vf_set(float value) { return _mm512_set1_ps(value); }
HP_INLINE vi vi_set(int32_t value) { return (vi)_mm512_set1_epi32(value); }
HP_INLINE vf vf_fma(vf a, vf b, vf c) { return _mm512_fmadd_ps(a, b, c); }
HP_INLINE vf vf_sqrt(vf a) { return _mm512_sqrt_ps(a); }
HP_INLINE vf vf_floor(vf a) { return _mm512_floor_ps(a); }
HP_INLINE vf vf_min(vf a, vf b) { return _mm512_min_ps(a, b); }
HP_INLINE vf vf_max(vf a, vf b) { return _mm512_max_ps(a, b); }
HP_INLINE vi vi_clamp(vi a, int32_t low, int32_t high) { return (vi)_mm512_min_epi32(_mm512_max_epi32((__m512i)a, (__m512i)vi_set(low)), (__m512i)vi_set(high)); }
HP_INLINE vf vf_from_int(vi a) { return _mm512_cvtepi32_ps((__m512i)a); }
HP_INLINE vi vi_round(vf a) { return (vi)_mm512_cvtps_epi32(a); }
HP_INLINE vi vi_from_bits(vf a) { return (vi)a; }
HP_INLINE vf vf_from_bits(vi a) { return (vf)a; }
HP_INLINE vm vf_less(vf a, vf b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
HP_INLINE vm vf_equal(vf a, vf b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
HP_INLINE vm vi_less(vi a, vi b) { return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b); }
HP_INLINE vm vm_and(vm a, vm b) { return a & b; }
HP_INLINE vm vm_or(vm a, vm b) { return a | b; }
HP_INLINE unsigned vm_bits(vm a) { return a; }
HP_INLINE vf vf_select(vm mask, vf yes, vf no) { return _mm512_mask_blend_ps(mask, no, yes); }
HP_INLINE vf vf_load_runs(const float *const from[1], int64_t at) { return _mm512_loadu_ps(from[0] + at); }
HP_INLINE vf vf_permute(vf value, vi index) { return _mm512_permutexvar_ps((__m512i)index, value); }

HP_INLINE vi vi_load(const void *from) { return (vi)_mm512_loadu_si512(from); }
HP_INLINE vi vi_load_u16(const void *from) { return (vi)_mm512_cvtepu16_epi32(_mm256_loadu_si256(from)); }
HP_INLINE vi vi_load_u8(const void *from) { return (vi)_mm512_cvtepu8_epi32(_mm_loadu_si128(from)); }
HP_INLINE vf vf_load_f16(const void *from) { return _mm512_cvtph_ps(_mm256_loadu_si256(from)); }
HP_INLINE void vi_store_u16(void *to, vi value) { _mm256_storeu_si256(to, _mm512_cvtepi32_epi16((__m512i)value)); }
HP_INLINE void vi_store_u8(void *to, vi value) { _mm_storeu_si128(to, _mm512_cvtepi32_epi8((__m512i)value)); }
HP_INLINE vf vf_in_register(vf value) { __asm__("" : "+v"(value)); return value; }
HP_INLINE void v_fence(void) { _mm_sfence(); }

HP_INLINE __m512 avx_join(__m256 low, __m256 high) { return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1); }
/* clang-format on */

HP_INLINE void vi_store(void *to, vi value, bool stream)
{
    if (stream)
        _mm512_stream_si512(to, (__m512i)value);
    else
        _mm512_storeu_si512(to, (__m512i)value);
}

HP_INLINE void vf_store_f16(void *to, vf value, bool stream)
{
    __m256i halves = _mm512_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT);
    if (stream)
        _mm256_stream_si256(to, halves);
    else
        _mm256_storeu_si256(to, halves);
}

HP_INLINE vf vf_from_half_bits(vi bits)
{
    return _mm512_cvtph_ps(_mm512_cvtepi32_epi16((__m512i)bits));
}

HP_INLINE vi vi_byte_pair(vi word, bool upper)
{
    return (vi)_mm512_shuffle_epi8((__m512i)word,
                                   _mm512_broadcast_i32x4(avx_byte_pair_order(upper)));
}

HP_INLINE void vi_zip_bytes(vi a, vi b, vi pairs[4])
{
    __m512i zero = _mm512_setzero_si512();
    __m512i low = _mm512_unpacklo_epi8((__m512i)a, (__m512i)b),
            high = _mm512_unpackhi_epi8((__m512i)a, (__m512i)b);
    pairs[0] = (vi)_mm512_unpacklo_epi8(low, zero);
    pairs[1] = (vi)_mm512_unpackhi_epi8(low, zero);
    pairs[2] = (vi)_mm512_unpacklo_epi8(high, zero);
    pairs[3] = (vi)_mm512_unpackhi_epi8(high, zero);
}

HP_INLINE void vi_zip_halves(vi a, vi b, vi pairs[2])
{
    pairs[0] = (vi)_mm512_unpacklo_epi16((__m512i)a, (__m512i)b);
    pairs[1] = (vi)_mm512_unpackhi_epi16((__m512i)a, (__m512i)b);
}

HP_INLINE vi vi_pack_quads(const vi value[4])
{
    return (vi)_mm512_packus_epi16(_mm512_packs_epi32((__m512i)value[0], (__m512i)value[1]),
                                   _mm512_packs_epi32((__m512i)value[2], (__m512i)value[3]));
}

HP_INLINE vi vi_pack_bytes(const vi value[4], bool by_lane)
{
    const vi order = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    __m512i bytes = (__m512i)vi_pack_quads(value);
    if (by_lane)
        return (vi)_mm512_shuffle_epi8(bytes, _mm512_broadcast_i32x4(avx_transposed_bytes()));
    return (vi)_mm512_permutexvar_epi32((__m512i)order, bytes);
}

/* The bits of hp_dequantize for bytes, in two instructions. In binary, x / 255 is the byte x over
 * and over, so it always rounds up. A shuffle makes the float 2^23 + x * 0x101, and from that an
 * FMA makes x * 0x01010101 / 2^32, which is enough repeats. */
#define HAS_LOAD_LEVELS
HP_INLINE vf vf_load_levels(const uint8_t *from)
{
    const vi lane = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    __m512i twice = _mm512_mask_shuffle_epi8(
        (__m512i)vf_set(0x1p23f), 0x3333333333333333,
        _mm512_broadcast_i32x4(_mm_loadu_si128((const void *)from)), (__m512i)(lane * 0x101));
    return _mm512_fmadd_round_ps((vf)twice, vf_set(0x1.0001p-16f), vf_set(-0x1.0001p7f),
                                 _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC);
}

/* For kernel_layout.h. A quad is 16 bytes of a vector; in memory they are `stride` bytes apart. */
#define HAS_QUADS

HP_INLINE vi vi_load_quads(const uint8_t *from, int64_t stride)
{
    return (vi)avx_join(
        (__m256)_mm256_loadu2_m128i((const void *)(from + stride), (const void *)from),
        (__m256)_mm256_loadu2_m128i((const void *)(from + 3 * stride),
                                    (const void *)(from + 2 * stride)));
}

HP_INLINE void vi_store_quads(uint8_t *to, int64_t stride, vi value)
{
    _mm_storeu_si128((void *)to, _mm512_castsi512_si128((__m512i)value));
    _mm_storeu_si128((void *)(to + stride), _mm512_extracti32x4_epi32((__m512i)value, 1));
    _mm_storeu_si128((void *)(to + 2 * stride), _mm512_extracti32x4_epi32((__m512i)value, 2));
    _mm_storeu_si128((void *)(to + 3 * stride), _mm512_extracti32x4_epi32((__m512i)value, 3));
}

HP_INLINE vi vi_shuffle_quads(vi value, vi order)
{
    return (vi)_mm512_shuffle_epi8((__m512i)value, (__m512i)order);
}

HP_INLINE vi vi_gather_runs(const uint8_t *base, const int32_t *at, int bytes)
{
    return (vi)avx_join(avx_gather_in_order(base, at, bytes),
                        avx_gather_in_order(base, at + 8, bytes));
}

HP_INLINE vi vi_dot_pairs(vi a, vi b)
{
    return (vi)_mm512_madd_epi16((__m512i)a, (__m512i)b);
}

/* A warp's groups are squares, whose rows are quarters of a vector. Strides are in floats. */
#define GROUP_HEIGHT 4

HP_INLINE vf vf_load_group(const float *from, int64_t stride)
{
    return avx_join(_mm256_loadu2_m128(from + stride, from),
                    _mm256_loadu2_m128(from + 3 * stride, from + 2 * stride));
}

HP_INLINE void vf_load_group_pairs(const float *from, int64_t stride, vf *even, vf *odd)
{
    vi index = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    __m512 a = avx_join(_mm256_loadu_ps(from), _mm256_loadu_ps(from + stride));
    __m512 b = avx_join(_mm256_loadu_ps(from + 2 * stride), _mm256_loadu_ps(from + 3 * stride));
    *even = _mm512_permutex2var_ps(a, (__m512i)index, b);
    *odd = _mm512_permutex2var_ps(a, (__m512i)(index + 1), b);
}

/* From four groups side by side to their four rows. */
HP_INLINE void vf_groups_to_rows(vf value[4])
{
    __m512 ab_top = _mm512_shuffle_f32x4(value[0], value[1], 0x44);
    __m512 ab_bottom = _mm512_shuffle_f32x4(value[0], value[1], 0xee);
    __m512 cd_top = _mm512_shuffle_f32x4(value[2], value[3], 0x44);
    __m512 cd_bottom = _mm512_shuffle_f32x4(value[2], value[3], 0xee);
    value[0] = _mm512_shuffle_f32x4(ab_top, cd_top, 0x88);
    value[1] = _mm512_shuffle_f32x4(ab_top, cd_top, 0xdd);
    value[2] = _mm512_shuffle_f32x4(ab_bottom, cd_bottom, 0x88);
    value[3] = _mm512_shuffle_f32x4(ab_bottom, cd_bottom, 0xdd);
}

/* Half the lanes from each address: the bits of floats, of widened halves, or bytes. */
HP_INLINE vi vi_load_halves(const void *low, const void *high, int bytes)
{
    if (bytes == 4)
        return (vi)avx_join(_mm256_loadu_ps(low), _mm256_loadu_ps(high));
    if (bytes == 2)
        return (vi)_mm512_cvtph_ps(_mm256_loadu2_m128i(high, low));
    return (vi)_mm512_cvtepu8_epi32(
        _mm_unpacklo_epi64(_mm_loadl_epi64(low), _mm_loadl_epi64(high)));
}

/* Only the low five bits of an index count. */
HP_INLINE vf vf_look_up(const vf table[2], vi index)
{
    return _mm512_permutex2var_ps(table[0], (__m512i)index, table[1]);
}

/* Lane i is the least of the i-th vector in memory. */
HP_INLINE vi vi_least_of_each(const int32_t *from)
{
    const vi even = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    vf tree[2 * LANES];
    HP_UNROLL
    for (int64_t i = 0; i < LANES; i++)
        tree[i] = (vf)vi_load(from + i * LANES);
    HP_UNROLL
    for (int64_t i = 0; i < LANES - 1; i++)
        tree[LANES + i] = (vf)_mm512_min_epi32((__m512i)vf_look_up(tree + 2 * i, even),
                                               (__m512i)vf_look_up(tree + 2 * i, even + 1));
    return (vi)tree[2 * LANES - 2];
}

HP_INLINE int32_t vi_least(vi a)
{
    return _mm512_reduce_min_epi32((__m512i)a);
}

/* From the gathered runs of 1, 2 or 4 words to a vector for each word. */
HP_INLINE void avx_sort_words(const __m512 run[4], int words, vi word[4])
{
    if (words == 1) {
        word[0] = (vi)run[0];
    } else if (words == 2) {
        word[0] = (vi)_mm512_shuffle_ps(run[0], run[1], 0x88);
        word[1] = (vi)_mm512_shuffle_ps(run[0], run[1], 0xdd);
    } else {
        __m512 ab_low = _mm512_shuffle_ps(run[0], run[1], 0x44);
        __m512 ab_high = _mm512_shuffle_ps(run[0], run[1], 0xee);
        __m512 cd_low = _mm512_shuffle_ps(run[2], run[3], 0x44);
        __m512 cd_high = _mm512_shuffle_ps(run[2], run[3], 0xee);
        word[0] = (vi)_mm512_shuffle_ps(ab_low, cd_low, 0x88);
        word[1] = (vi)_mm512_shuffle_ps(ab_low, cd_low, 0xdd);
        word[2] = (vi)_mm512_shuffle_ps(ab_high, cd_high, 0x88);
        word[3] = (vi)_mm512_shuffle_ps(ab_high, cd_high, 0xdd);
    }
}

HP_INLINE void vi_transpose_quads(vi value[4])
{
    avx_sort_words((__m512[]){(vf)value[0], (vf)value[1], (vf)value[2], (vf)value[3]}, 4, value);
}

HP_INLINE vi vi_load_from_rows(const uint8_t *const *rows, int64_t at)
{
    return (vi)avx_join(
        (__m256)_mm256_loadu2_m128i((const void *)(rows[4] + at), (const void *)(rows[0] + at)),
        (__m256)_mm256_loadu2_m128i((const void *)(rows[12] + at), (const void *)(rows[8] + at)));
}

HP_INLINE void vi_store_to_rows(uint8_t *const *rows, int64_t at, vi value)
{
    _mm_storeu_si128((void *)(rows[0] + at), _mm512_castsi512_si128((__m512i)value));
    _mm_storeu_si128((void *)(rows[4] + at), _mm512_extracti32x4_epi32((__m512i)value, 1));
    _mm_storeu_si128((void *)(rows[8] + at), _mm512_extracti32x4_epi32((__m512i)value, 2));
    _mm_storeu_si128((void *)(rows[12] + at), _mm512_extracti32x4_epi32((__m512i)value, 3));
}

HP_INLINE void vi_gather(const uint8_t *base, const int32_t *at, int scale, int bytes, vi word[4])
{
    const int words = (bytes + 3) / 4;
    __m512 run[4];
    HP_UNROLL
    for (int i = 0; i < words; i++, at += 4 / words)
        run[i] = avx_join(avx_gather_run(base, at, scale, bytes),
                          avx_gather_run(base, at + 8, scale, bytes));
    avx_sort_words(run, words, word);
}

HP_INLINE void vi_gather_halves(const uint16_t *base, const int32_t *at, int count, vi word[4])
{
    __m512 run[4];
    HP_UNROLL
    for (int i = 0; i < count; i++, at += 4 / count)
        run[i] = _mm512_cvtph_ps(_mm256_set_m128i(avx_gather_halves(base, at + 8, count),
                                                  avx_gather_halves(base, at, count)));
    avx_sort_words(run, count, word);
}

#endif
