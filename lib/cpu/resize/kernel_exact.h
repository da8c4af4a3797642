/* The kernel that sums weighted rows in Pillow's and OpenCV's 8-bit arithmetic. */
#ifndef HP_CPU_RESIZE_KERNEL_EXACT_H
#define HP_CPU_RESIZE_KERNEL_EXACT_H

#include "cpu/simd/memory.h"

HP_INLINE void blend_exact_vectors(const void *const *rows, const int32_t *weight, int taps,
                                   uint8_t *out, int64_t at, int vectors, int64_t lanes)
{
    vi sum[4] = {vi_set(0), vi_set(0), vi_set(0), vi_set(0)};
    for (int k = 0; k < taps; k++) {
        HP_UNROLL
        for (int64_t v = 0; v < vectors; v++)
            sum[v] +=
                hp_exact_term(HP_EXACT_PILLOW, load_bits(HP_U8, rows[k], at + v * LANES, lanes),
                              vi_set(weight[k]));
    }
    if (vectors < 4) {
        store_bits(HP_U8, out, at, hp_exact_finish(HP_EXACT_PILLOW, sum[0]), lanes, false);
        return;
    }
    HP_UNROLL
    for (int v = 0; v < 4; v++)
        sum[v] = hp_pillow_round(sum[v]);
    vi_store(out + at, vi_pack_bytes(sum, false), false);
}

HP_INLINE void blend_like_pillow(const void *const *rows, const int32_t *weight, int taps,
                                 uint8_t *restrict out, int64_t count)
{
    const int64_t stretch = 4 * (int64_t)LANES;
    for (int64_t at = 0; count >= stretch && at < count; at += stretch)
        blend_exact_vectors(rows, weight, taps, out, hp_min(at, count - stretch), 4, LANES);
    for (int64_t at = 0; count < stretch && at < count; at += LANES)
        blend_exact_vectors(rows, weight, taps, out, at, 1, count - at);
}

/* hp_exact_term and hp_exact_finish for OpenCV's second pass, in a form that compilers vectorise
 * with 16-bit lanes, twice as many as the primitives have. */
HP_INLINE void blend_like_opencv(const void *const *rows, const int32_t *weight,
                                 uint8_t *restrict out, int64_t count)
{
    const int16_t *upper = rows[0], *lower = rows[1];
    int16_t upper_weight = (int16_t)weight[0], lower_weight = (int16_t)weight[1];
    for (int64_t x = 0; x < count; x++) {
        int16_t a = (int16_t)(upper[x] * upper_weight >> 16);
        int16_t b = (int16_t)(lower[x] * lower_weight >> 16);
        out[x] = (uint8_t)((uint16_t)(a + b + 2) >> 2);
    }
}

static void blend_exact(hp_exact_rule rule, const void *const *rows, const int32_t *weight,
                        int taps, uint8_t *out, int64_t count)
{
    if (rule == HP_EXACT_PILLOW && taps == 3) /* a mild bilinear shrink, as for most models */
        blend_like_pillow(rows, weight, 3, out, count);
    else if (rule == HP_EXACT_PILLOW)
        blend_like_pillow(rows, weight, taps, out, count);
    else
        blend_like_opencv(rows, weight, out, count);
}

HP_INLINE void blend_narrow_of(int64_t pairs, const void *const *rows, hp_pair_taps weights,
                               uint8_t *restrict out, int64_t count)
{
    const int64_t stretch = sizeof(vi);
    const vi half = vi_set(1 << weights.bits >> 1);
    for (int64_t next = 0; next < count; next += stretch) {
        const int64_t at = hp_min(next, count - stretch);
        vi sum[4] = {half, half, half, half}, samples[4];
        for (int64_t k = 0; k < pairs; k++) {
            vi_zip_bytes(vi_load((const uint8_t *)rows[2 * k] + at),
                         vi_load((const uint8_t *)rows[2 * k + 1] + at), samples);
            HP_UNROLL
            for (int v = 0; v < 4; v++)
                sum[v] += vi_dot_pairs(samples[v], vi_set(weights.weight[k]));
        }
        HP_UNROLL
        for (int v = 0; v < 4; v++)
            sum[v] >>= weights.bits;
        vi_store(out + at, vi_pack_quads(sum), false);
    }
}

static void blend_narrow(const void *const *rows, hp_pair_taps weights, uint8_t *out, int64_t count)
{
    if (weights.pairs == 1)
        blend_narrow_of(1, rows, weights, out, count);
    else if (weights.pairs == 2)
        blend_narrow_of(2, rows, weights, out, count);
    else
        blend_narrow_of(weights.pairs, rows, weights, out, count);
}

#endif
