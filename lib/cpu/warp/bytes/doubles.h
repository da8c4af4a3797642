/* Vectors of doubles, `vd`, with half as many lanes as those of floats. The C operators work on
 * them. The scalar functions state the contracts. */
#ifndef HP_CPU_WARP_BYTES_DOUBLES_H
#define HP_CPU_WARP_BYTES_DOUBLES_H

#include "cpu/simd/memory.h"

/* clang-format off */
#if defined(HP_FOR_scalar)
typedef double vd;
HP_INLINE vd vd_set(double value) { return value; }
HP_INLINE vd vd_fma(vd a, vd b, vd c) { return fma(a, b, c); }
HP_INLINE vd vd_floor(vd a) { return floor(a); }
/* Rounds each lane to a float. */
HP_INLINE void vd_store_floats(float *to, vd value) { *to = (float)value; }
#elif defined(HP_FOR_neon)
typedef float64x2_t vd;
HP_INLINE vd vd_set(double value) { return vdupq_n_f64(value); }
HP_INLINE vd vd_fma(vd a, vd b, vd c) { return vfmaq_f64(c, a, b); }
HP_INLINE vd vd_floor(vd a) { return vrndmq_f64(a); }
HP_INLINE void vd_store_floats(float *to, vd value) { vst1_f32(to, vcvt_f32_f64(value)); }
#elif defined(HP_FOR_avx2)
typedef __m256d vd;
HP_INLINE vd vd_set(double value) { return _mm256_set1_pd(value); }
HP_INLINE vd vd_fma(vd a, vd b, vd c) { return _mm256_fmadd_pd(a, b, c); }
HP_INLINE vd vd_floor(vd a) { return _mm256_floor_pd(a); }
HP_INLINE void vd_store_floats(float *to, vd value) { _mm_storeu_ps(to, _mm256_cvtpd_ps(value)); }
#else
typedef __m512d vd;
HP_INLINE vd vd_set(double value) { return _mm512_set1_pd(value); }
HP_INLINE vd vd_fma(vd a, vd b, vd c) { return _mm512_fmadd_pd(a, b, c); }
HP_INLINE vd vd_floor(vd a) { return _mm512_floor_pd(a); }
HP_INLINE void vd_store_floats(float *to, vd value) { _mm256_storeu_ps(to, _mm512_cvtpd_ps(value)); }
#endif
/* clang-format on */

enum { DOUBLE_LANES = (LANES + 1) / 2 };

HP_INLINE vd vd_load(const double *from)
{
    vd value;
    memcpy(&value, from, sizeof value);
    return value;
}

#endif
