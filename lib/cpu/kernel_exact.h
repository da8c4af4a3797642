/* The kernels for Pillow's and OpenCV's 8-bit arithmetic. Integer sums have no order to keep. */
#ifndef HP_CPU_KERNEL_EXACT_H
#define HP_CPU_KERNEL_EXACT_H

#include "cpu/kernel_memory.h"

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

/* The sum of `taps` taps, at most 4 * `words`, which each lane gathers in one load. */
HP_INLINE vi filter_exact_taps(const uint8_t *in, const int32_t *first, const int32_t *weight,
                               int words, int64_t taps)
{
    vi word[4], sum = vi_set(0);
    vi_gather(in, first, 1, words, word);
    HP_UNROLL
    for (int64_t k = 0; k < 4 * (int64_t)words; k++) {
        if (k == taps)
            break;
        sum += (vi)(((vu)word[k / 4] >> (k % 4 * 8)) & 255) * vi_load(weight + k * LANES);
    }
    return sum;
}

HP_INLINE void filter_exact_by(hp_exact_rule rule, hp_lane_taps table, const uint8_t *padded,
                               void *out)
{
    for (int64_t at = 0; at < table.outputs; at += LANES) {
        const uint8_t *in = padded + table.base[(uint64_t)at / LANES];
        vi sum = vi_set(0);
        for (int64_t k = 0; k < table.taps; k += 16) {
            const int32_t *weight = table.weight + at * table.taps + k * LANES;
            int64_t taps = table.taps - k;
            sum += taps <= 4   ? filter_exact_taps(in + k, table.first + at, weight, 1, taps)
                   : taps <= 8 ? filter_exact_taps(in + k, table.first + at, weight, 2, taps)
                               : filter_exact_taps(in + k, table.first + at, weight, 4, taps);
        }
        store_bits(rule == HP_EXACT_PILLOW ? HP_U8 : HP_U16, out, at, hp_exact_finish(rule, sum),
                   table.outputs - at, false);
    }
}

static void filter_exact(hp_exact_rule rule, const hp_lane_taps *table, const uint8_t *padded,
                         void *out)
{
    if (rule == HP_EXACT_PILLOW)
        filter_exact_by(HP_EXACT_PILLOW, *table, padded, out);
    else
        filter_exact_by(HP_EXACT_OPENCV_FIRST, *table, padded, out);
}

#endif
