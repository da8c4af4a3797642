/* The primitives for AArch64. Contracts: core/lane.h, cpu/simd/scalar.h. */
#ifndef HP_CPU_SIMD_NEON_H
#define HP_CPU_SIMD_NEON_H

#include <arm_neon.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "core/compiler.h"

#define LANES 4
#define RUN_LANES LANES
typedef float32x4_t vf;
typedef int32x4_t vi;
typedef uint32x4_t vu;
typedef uint32x4_t vm;

/* clang-format off */
HP_INLINE vf vf_set(float value) { return vdupq_n_f32(value); }
HP_INLINE vi vi_set(int32_t value) { return vdupq_n_s32(value); }
HP_INLINE vf vf_fma(vf a, vf b, vf c) { return vfmaq_f32(c, a, b); }
HP_INLINE vf vf_sqrt(vf a) { return vsqrtq_f32(a); }
HP_INLINE vf vf_floor(vf a) { return vrndmq_f32(a); }
/* Not the min and max instructions, which treat NaN and -0 in other ways. */
HP_INLINE vf vf_min(vf a, vf b) { return vbslq_f32(vcltq_f32(a, b), a, b); }
HP_INLINE vf vf_max(vf a, vf b) { return vbslq_f32(vcgtq_f32(a, b), a, b); }
HP_INLINE vi vi_clamp(vi a, int32_t low, int32_t high) { return vminq_s32(vmaxq_s32(a, vi_set(low)), vi_set(high)); }
HP_INLINE vf vf_from_int(vi a) { return vcvtq_f32_s32(a); }
HP_INLINE vi vi_round(vf a) { return vcvtnq_s32_f32(a); }
HP_INLINE vi vi_from_bits(vf a) { return (vi)a; }
HP_INLINE vf vf_from_bits(vi a) { return (vf)a; }
HP_INLINE vm vf_less(vf a, vf b) { return vcltq_f32(a, b); }
HP_INLINE vm vf_equal(vf a, vf b) { return vceqq_f32(a, b); }
HP_INLINE vm vi_less(vi a, vi b) { return vcltq_s32(a, b); }
HP_INLINE vm vm_and(vm a, vm b) { return a & b; }
HP_INLINE vm vm_or(vm a, vm b) { return a | b; }
HP_INLINE unsigned vm_bits(vm a) { return vaddvq_u32(a & (vu){1, 2, 4, 8}); }
HP_INLINE vf vf_select(vm mask, vf yes, vf no) { return vbslq_f32(mask, yes, no); }
HP_INLINE vf vf_in_register(vf value) { return value; }
HP_INLINE vf vf_load_runs(const float *const from[1], int64_t at) { return vld1q_f32(from[0] + at); }
HP_INLINE uint8x16_t neon_byte_order(vi index) { return (uint8x16_t)(index * 0x04040404 + 0x03020100); }
HP_INLINE vf vf_permute(vf value, vi index) { return (vf)vqtbl1q_u8((uint8x16_t)value, neon_byte_order(index)); }

HP_INLINE vi vi_load(const void *from) { return (vi)vld1q_u8(from); }
HP_INLINE vi vi_load_u16(const void *from) { return (vi)vmovl_u16((uint16x4_t)vld1_u8(from)); }
HP_INLINE vf vf_load_f16(const void *from) { return vcvt_f32_f16((float16x4_t)vld1_u8(from)); }
HP_INLINE void vi_store_u16(void *to, vi value) { vst1_u8(to, (uint8x8_t)vmovn_u32((vu)value)); }
/* Arm processors see a run of stores for what it is, and stream it by themselves. */
HP_INLINE void vi_store(void *to, vi value, bool stream) { (void)stream; vst1q_u8(to, (uint8x16_t)value); }
HP_INLINE void vf_store_f16(void *to, vf value, bool stream) { (void)stream; vst1_u8(to, (uint8x8_t)vcvt_f16_f32(value)); }
HP_INLINE void v_fence(void) {}
/* clang-format on */

/* Up to 32 bits. */
HP_INLINE uint32_t neon_load_word(const void *from, int bytes)
{
    uint32_t word = 0;
    memcpy(&word, from, bytes);
    return word;
}

HP_INLINE vi vi_load_u8(const void *from)
{
    uint8x8_t bytes = (uint8x8_t)vdup_n_u32(neon_load_word(from, 4));
    return (vi)vmovl_u16(vget_low_u16(vmovl_u8(bytes)));
}

HP_INLINE void vi_store_u8(void *to, vi value)
{
    uint16x4_t halves = vmovn_u32((vu)value);
    uint32_t word = vget_lane_u32((uint32x2_t)vmovn_u16(vcombine_u16(halves, halves)), 0);
    memcpy(to, &word, sizeof word);
}

HP_INLINE vf vf_from_half_bits(vi bits)
{
    return vcvt_f32_f16((float16x4_t)vmovn_u32((vu)bits));
}

HP_INLINE vi vi_byte_pair(vi word, bool upper)
{
    uint8x16_t order = {0, 99, 1, 99, 4, 99, 5, 99, 8, 99, 9, 99, 12, 99, 13, 99}; /* 99 gives 0 */
    return (vi)vqtbl1q_u8((uint8x16_t)word, order + vdupq_n_u8(upper ? 2 : 0));
}

HP_INLINE void vi_zip_bytes(vi a, vi b, vi pairs[4])
{
    uint8x16x2_t both = vzipq_u8((uint8x16_t)a, (uint8x16_t)b);
    pairs[0] = (vi)vmovl_u8(vget_low_u8(both.val[0]));
    pairs[1] = (vi)vmovl_high_u8(both.val[0]);
    pairs[2] = (vi)vmovl_u8(vget_low_u8(both.val[1]));
    pairs[3] = (vi)vmovl_high_u8(both.val[1]);
}

HP_INLINE void vi_zip_halves(vi a, vi b, vi pairs[2])
{
    pairs[0] = (vi)vzip1q_u16((uint16x8_t)a, (uint16x8_t)b);
    pairs[1] = (vi)vzip2q_u16((uint16x8_t)a, (uint16x8_t)b);
}

HP_INLINE vi vi_pack_quads(const vi value[4])
{
    return (vi)vqmovun_high_s16(vqmovun_s16(vqmovn_high_s32(vqmovn_s32(value[0]), value[1])),
                                vqmovn_high_s32(vqmovn_s32(value[2]), value[3]));
}

HP_INLINE void vi_transpose_quads(vi value[4])
{
    int32x4x2_t ab = vuzpq_s32(value[0], value[1]), cd = vuzpq_s32(value[2], value[3]);
    value[0] = vuzp1q_s32(ab.val[0], cd.val[0]);
    value[1] = vuzp1q_s32(ab.val[1], cd.val[1]);
    value[2] = vuzp2q_s32(ab.val[0], cd.val[0]);
    value[3] = vuzp2q_s32(ab.val[1], cd.val[1]);
}

/* clang-format off */
HP_INLINE vi vi_load_quads(const uint8_t *from, int64_t stride) { (void)stride; return vi_load(from); }
HP_INLINE vi vi_load_from_rows(const uint8_t *const *rows, int64_t at) { return vi_load(rows[0] + at); }
HP_INLINE void vi_store_to_rows(uint8_t *const *rows, int64_t at, vi value) { vi_store(rows[0] + at, value, false); }
/* clang-format on */

HP_INLINE vi vi_pack_bytes(const vi value[4], bool by_lane)
{
    const uint8x16_t transposed = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    uint8x16_t bytes = (uint8x16_t)vi_pack_quads(value);
    return (vi)(by_lane ? vqtbl1q_u8(bytes, transposed) : bytes);
}

HP_INLINE vi vi_shuffle_quads(vi value, vi order)
{
    return (vi)vqtbl1q_u8((uint8x16_t)value, (uint8x16_t)order);
}

HP_INLINE vi vi_gather_runs(const uint8_t *base, const int32_t *at, int bytes)
{
    return bytes == 16 ? vi_load(base + at[0])
                       : (vi)vcombine_u8(vld1_u8(base + at[0]), vld1_u8(base + at[2]));
}

HP_INLINE vi vi_dot_pairs(vi a, vi b)
{
    int16x8_t left = (int16x8_t)a, right = (int16x8_t)b;
    return vpaddq_s32(vmull_s16(vget_low_s16(left), vget_low_s16(right)),
                      vmull_high_s16(left, right));
}

HP_INLINE void vf_load_pairs(const float *from, vf *even, vf *odd)
{
    float32x4x2_t pairs = vld2q_f32(from);
    *even = pairs.val[0];
    *odd = pairs.val[1];
}

HP_INLINE void vi_gather(const uint8_t *base, const int32_t *at, int scale, int bytes, vi word[4])
{
    const uint8_t *a = base + (int64_t)at[0] * scale, *b = base + (int64_t)at[1] * scale;
    const uint8_t *c = base + (int64_t)at[2] * scale, *d = base + (int64_t)at[3] * scale;
    if (bytes <= 4) {
        word[0] = (vi)(vu){neon_load_word(a, bytes), neon_load_word(b, bytes),
                           neon_load_word(c, bytes), neon_load_word(d, bytes)};
    } else if (bytes == 8) {
        vi ab = (vi)vcombine_u8(vld1_u8(a), vld1_u8(b)),
           cd = (vi)vcombine_u8(vld1_u8(c), vld1_u8(d));
        word[0] = vuzp1q_s32(ab, cd);
        word[1] = vuzp2q_s32(ab, cd);
    } else {
        word[0] = vi_load(a);
        word[1] = vi_load(b);
        word[2] = vi_load(c);
        word[3] = vi_load(d);
        vi_transpose_quads(word);
    }
}

HP_INLINE void vi_gather_halves(const uint16_t *base, const int32_t *at, int count, vi word[4])
{
    vi pairs[4];
    vi_gather((const uint8_t *)base, at, 2, 2 * count, pairs);
    HP_UNROLL
    for (int k = 0; k < count; k++)
        word[k] = (vi)vf_from_half_bits(k % 2 ? pairs[k / 2] >> 16 : pairs[k / 2]);
}

#endif
