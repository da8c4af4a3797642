/* The kernel that sums weighted rows in Pillow's and OpenCV's 8-bit arithmetic. */
#ifndef HP_CPU_RESIZE_KERNEL_EXACT_H
#define HP_CPU_RESIZE_KERNEL_EXACT_H

#include "cpu/simd/memory.h"

HP_INLINE void blend_exact_vectors(hp_exact_rule rule, const void *const *rows,
                                   const int32_t *weight, int taps, uint8_t *out, int64_t at,
                                   int vectors, int64_t lanes)
{
    hp_type type = rule == HP_EXACT_PILLOW ? HP_U8 : HP_U16;
    vi sum[4] = {vi_set(0), vi_set(0), vi_set(0), vi_set(0)};
    for (int k = 0; k < taps; k++) {
        HP_UNROLL
        for (int64_t v = 0; v < vectors; v++)
            sum[v] += hp_exact_term(rule, load_bits(type, rows[k], at + v * LANES, lanes),
                                    vi_set(weight[k]));
    }
    HP_UNROLL
    for (int64_t v = 0; v < vectors; v++)
        store_bits(HP_U8, out, at + v * LANES, hp_exact_finish(rule, sum[v]), lanes, false);
}

HP_INLINE void blend_exact_by(hp_exact_rule rule, const void *const *rows, const int32_t *weight,
                              int taps, uint8_t *out, int64_t count)
{
    const int64_t stretch = 4 * (int64_t)LANES;
    for (int64_t at = 0; count >= stretch && at < count; at += stretch)
        blend_exact_vectors(rule, rows, weight, taps, out, hp_min(at, count - stretch), 4, LANES);
    for (int64_t at = 0; count < stretch && at < count; at += LANES)
        blend_exact_vectors(rule, rows, weight, taps, out, at, 1, count - at);
}

static void blend_exact(hp_exact_rule rule, const void *const *rows, const int32_t *weight,
                        int taps, uint8_t *out, int64_t count)
{
    if (rule == HP_EXACT_PILLOW)
        blend_exact_by(HP_EXACT_PILLOW, rows, weight, taps, out, count);
    else
        blend_exact_by(HP_EXACT_OPENCV_SECOND, rows, weight, taps, out, count);
}

#endif
