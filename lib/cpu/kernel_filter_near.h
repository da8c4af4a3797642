/* The horizontal pass where a vector's windows start within one vector, as when growing. Lanes are
 * outputs, and each tap is a load and a permutation. */
#ifndef HP_CPU_KERNEL_FILTER_NEAR_H
#define HP_CPU_KERNEL_FILTER_NEAR_H

#include "cpu/kernel_memory.h"

/* One tap of several rows, whose chains overlap. If `ragged`, lanes stop at their own count. */
HP_INLINE void near_tap(vf *sum, const uint8_t *in, int64_t stride, vi first, const float *weight,
                        const int32_t *count, int k, bool ragged)
{
    vf weights = vf_load(weight + (int64_t)k * LANES);
    HP_UNROLL
    for (int row = 0; row < HP_FILTER_NEAR_ROWS; row++) {
        vf samples = vf_permute(vf_from_bits(vi_load(in + row * stride + 4 * (int64_t)k)), first);
        vf next = vf_fma(weights, samples, sum[row]);
        sum[row] = ragged ? vf_select(vi_less(vi_set(k), vi_load(count)), next, sum[row]) : next;
    }
}

/* `fixed` is the number of taps if it is known at compile time, else 0. */
HP_INLINE void near_rows(const hp_filter *job, int top, int fixed, hp_type type)
{
    const hp_grouped_taps table = *job->grouped;
    const hp_tile tile = job->tile;
    const int taps = fixed ? fixed : job->taps->taps;
    const int64_t stride = job->stride;
    const uint8_t *lines = (const uint8_t *)job->lines + top * stride;
    /* Rows past the last go to the scratch, which costs less than a test for each store. */
    void *out[HP_FILTER_NEAR_ROWS];
    for (int row = 0; row < HP_FILTER_NEAR_ROWS; row++)
        out[row] = top + row < job->rows ? job->out[top + row] : job->scratch;

    for (int64_t at = tile.outputs.first; at < tile.outputs.end; at += LANES) {
        uint64_t group = (uint64_t)at / LANES;
        const uint8_t *in = lines + 4 * (table.base[group] - tile.columns.first);
        const float *weight = table.weight + at * taps;
        vi first = vi_load(table.first + at);
        vf sum[HP_FILTER_NEAR_ROWS];
        HP_UNROLL
        for (int row = 0; row < HP_FILTER_NEAR_ROWS; row++)
            sum[row] = vf_set(-0.0f);
        if (__builtin_expect(table.fewest[group] == taps, 1)) {
            for (int k = 0; k < taps; k++)
                near_tap(sum, in, stride, first, weight, NULL, k, false);
        } else {
            for (int k = 0; k < job->taps->taps; k++)
                near_tap(sum, in, stride, first, weight, table.count + at, k, true);
        }
        HP_UNROLL
        for (int row = 0; row < HP_FILTER_NEAR_ROWS; row++)
            store_values(type, out[row], at - tile.outputs.first, sum[row], tile.outputs.end - at,
                         false);
    }
}

HP_INLINE void filter_near(const hp_filter *job)
{
    for (int top = 0; top < job->rows; top += HP_FILTER_NEAR_ROWS) {
        if (job->out_type == HP_F32 && job->taps->taps == 2)
            near_rows(job, top, 2, HP_F32);
        else if (job->out_type == HP_F32 && job->taps->taps == 4)
            near_rows(job, top, 4, HP_F32);
        else
            near_rows(job, top, 0, job->out_type);
    }
}

#endif
