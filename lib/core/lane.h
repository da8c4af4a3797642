/* The vector primitives for a vector of one lane.
 *
 * Arithmetic that every back end must share is written over these names. This file defines them
 * for the scalar kernels and for a GPU thread; those in lib/cpu/simd define them for wider
 * vectors, with the same result in each lane. The C operators work on vf, vi and vu throughout. */
#ifndef HP_CORE_LANE_H
#define HP_CORE_LANE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "core/fp16.h"

#define LANES 1
typedef float vf;
typedef int32_t vi;
typedef uint32_t vu; /* for arithmetic that wraps; casts to and from vi keep the bits */
typedef bool vm;     /* a truth value per lane */

/* clang-format off */
HP_INLINE vf vf_set(float value) { return value; }
HP_INLINE vi vi_set(int32_t value) { return value; }

HP_INLINE vf vf_fma(vf a, vf b, vf c) { return fmaf(a, b, c); }
HP_INLINE vf vf_sqrt(vf a) { return sqrtf(a); }
HP_INLINE vf vf_floor(vf a) { return floorf(a); }
/* These two give `b` when either is NaN, or when they are equal. */
HP_INLINE vf vf_min(vf a, vf b) { return a < b ? a : b; }
HP_INLINE vf vf_max(vf a, vf b) { return a > b ? a : b; }

HP_INLINE vi vi_clamp(vi a, int32_t low, int32_t high) { return a < low ? low : a > high ? high : a; }

HP_INLINE vf vf_from_int(vi a) { return (float)a; }
/* To nearest, ties to even. The result must fit. */
HP_INLINE vi vi_round(vf a) { return (int32_t)rintf(a); }
HP_INLINE vi vi_from_bits(vf a) { return (int32_t)hp_float_bits(a); }
HP_INLINE vf vf_from_bits(vi a) { return hp_float_from_bits((uint32_t)a); }

/* False when either is NaN. */
HP_INLINE vm vf_less(vf a, vf b) { return a < b; }
HP_INLINE vm vf_equal(vf a, vf b) { return a == b; }
HP_INLINE vm vi_less(vi a, vi b) { return a < b; }
HP_INLINE vm vm_and(vm a, vm b) { return a & b; }
HP_INLINE vm vm_or(vm a, vm b) { return a | b; }
/* Bit i is lane i. */
HP_INLINE unsigned vm_bits(vm a) { return a; }
HP_INLINE vf vf_select(vm mask, vf yes, vf no) { return mask ? yes : no; }
/* clang-format on */

#endif
