/* The vector primitives in plain C, with one lane. core/lane.h has the types (vf for floats, vi and
 * vu for integers, vm for masks) and the arithmetic; this file adds those that touch memory. The
 * comments in both are the contracts for every instruction set.
 *
 * Pointers need no alignment, except that streaming stores need the vector's. */
#ifndef HP_CPU_SIMD_SCALAR_H
#define HP_CPU_SIMD_SCALAR_H

#include <fenv.h>
#include <string.h>

#include "core/lane.h"

#define RUN_LANES LANES /* a vector is runs of this many lanes, each permuted on its own */

HP_INLINE vi vi_load(const void *from)
{
    vi value;
    memcpy(&value, from, sizeof value);
    return value;
}

HP_INLINE vi vi_load_u16(const void *from)
{
    uint16_t value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* Stores take values that fit. If `stream`, they may bypass the cache. */
HP_INLINE void vi_store_u16(void *to, vi value)
{
    uint16_t narrow = (uint16_t)value;
    memcpy(to, &narrow, sizeof narrow);
}

/* clang-format off */
HP_INLINE vi vi_load_u8(const void *from) { return *(const uint8_t *)from; }
HP_INLINE vf vf_load_f16(const void *from) { return hp_half_widen((uint16_t)vi_load_u16(from)); }
HP_INLINE void vi_store_u8(void *to, vi value) { *(uint8_t *)to = (uint8_t)value; }
HP_INLINE void vi_store(void *to, vi value, bool stream) { (void)stream; memcpy(to, &value, sizeof value); }
/* Raises FE_OVERFLOW where a finite value becomes infinite. It may do so for others too. */
HP_INLINE void vf_store_f16(void *to, vf value, bool stream) { (void)stream; if (fabsf(value) >= HP_HALF_OVERFLOW) feraiseexcept(FE_OVERFLOW); vi_store_u16(to, hp_half_round(value)); }
/* Orders streaming stores before what this thread writes next. */
HP_INLINE void v_fence(void) {}

/* Keeps a value that is used twice from being loaded twice. */
HP_INLINE vf vf_in_register(vf value) { return value; }
/* Run i is loaded from from[i] + at. */
HP_INLINE vf vf_load_runs(const float *const from[1], int64_t at) { return from[0][at]; }
/* Lane i becomes lane index[i] of its run. */
HP_INLINE vf vf_permute(vf value, vi index) { (void)index; return value; }
/* clang-format on */

/* The half in the low 16 bits of each lane. */
HP_INLINE vf vf_from_half_bits(vi bits)
{
    return hp_half_widen((uint16_t)bits);
}

/* Bytes 0 and 1 of each lane or, if `upper`, 2 and 3, as a pair of 16-bit integers. */
HP_INLINE vi vi_byte_pair(vi word, bool upper)
{
    vu two = (vu)word >> (upper ? 16 : 0);
    return (vi)((two & 255) | (two & 0xff00) << 8);
}

/* The lanes of four vectors, each clamped to between 0 and 255, as the bytes of one. They go vector
 * by vector or, if `by_lane`, each lane has the bytes of its own four. */
HP_INLINE vi vi_pack_bytes(const vi value[4], bool by_lane)
{
    (void)by_lane;
    vu bytes = 0;
    for (int i = 0; i < 4; i++)
        bytes |= (vu)vi_clamp(value[i], 0, 255) << 8 * i;
    return (vi)bytes;
}

/* The dot product of two pairs of signed 16-bit integers. */
HP_INLINE vi vi_dot_pairs(vi a, vi b)
{
    return (int16_t)a * (int16_t)b + (a >> 16) * (b >> 16);
}

/* A *quad* is 16 bytes of a vector, or all of a shorter one.
 *
 * Makes a pair of 16-bit integers of each byte of `a` and the same byte of `b`. Quarter i of each
 * quad gives that quad of pairs[i]. */
HP_INLINE void vi_zip_bytes(vi a, vi b, vi pairs[4])
{
    for (int i = 0; i < 4; i++)
        pairs[i] = (vi)(((vu)a >> 8 * i & 255) | ((vu)b >> 8 * i & 255) << 16);
}

/* Undoes that order, in the bytes of one vector. Each lane is clamped to between 0 and 255. */
HP_INLINE vi vi_pack_quads(const vi value[4])
{
    return vi_pack_bytes(value, false);
}

/* The even and the odd ones of 2 * LANES floats. For a warp whose groups are rows. */
HP_INLINE void vf_load_pairs(const float *from, vf *even, vf *odd)
{
    *even = from[0];
    *odd = from[1];
}

/* Each lane loads 1, 2, 4, 8 or 16 bytes from base + at[lane] * scale: its k-th 32 bits into
 * word[k], or fewer into the low end of word[0], whose other bits are then arbitrary. */
HP_INLINE void vi_gather(const uint8_t *base, const int32_t *at, int scale, int bytes, vi word[4])
{
    word[0] = 0;
    memcpy(word, base + (int64_t)at[0] * scale, bytes);
}

/* Only vectors of four lanes or more have these:
 *
 * vi_gather_runs(base, at, bytes) fills each run of 8 or 16 `bytes` of a vector from base + at[i],
 * where i is the run's first lane.
 *
 * vi_shuffle_quads(value, order) makes each byte the one that `order` names among its own 16, or 0
 * where `order` has 0x80.
 *
 * vi_zip_halves(a, b, pairs) pairs each 16-bit integer of `a` with the same one of `b`. Half i of
 * each quad gives that quad of pairs[i].
 *
 * vi_load_quads(from, stride) loads quads that lie `stride` bytes apart.
 *
 * vi_load_from_rows(rows, at) loads quad i from byte `at` of rows[4 * i], and
 * vi_store_to_rows(rows, at, value) stores it there.
 *
 * vi_transpose_quads(value) swaps lane i of each quad of value[k] with its lane k in value[i]. */

/* Each lane loads 2 or 4 halves from base[at[lane]] on: its k-th, widened, into the bits of
 * word[k]. */
HP_INLINE void vi_gather_halves(const uint16_t *base, const int32_t *at, int count, vi word[4])
{
    for (int k = 0; k < count; k++)
        word[k] = vi_from_bits(hp_half_widen(base[at[0] + k]));
}

#endif
