/* The horizontal pass where the windows of a run of outputs start near each other, as when growing.
 * Lanes are outputs, and each tap is a permutation of a few loaded inputs. */
#ifndef HP_CPU_RESIZE_KERNEL_FILTER_NEAR_H
#define HP_CPU_RESIZE_KERNEL_FILTER_NEAR_H

#include "cpu/simd/memory.h"

enum { RUNS = LANES / RUN_LANES, NEAR_UNROLLED_TAPS = 6 };

/* The windows of a vector of outputs. */
typedef struct {
    const float *base[RUNS]; /* in the first line */
    vi first;
    const float *weight;
    const int32_t *count;
} near_windows;

/* A constant number of taps, all windows having as many. `line` is an offset in floats. */
HP_INLINE vf near_sum(const near_windows *windows, const vf *weight, int taps, bool narrow,
                      int64_t line)
{
    vf sum = vf_set(-0.0f), low = sum, high = vf_load_runs(windows->base, line);
    HP_UNROLL
    for (int tap = 0; tap < taps; tap++) {
        const int k = tap % RUN_LANES;
        if (k == 0) {
            low = high;
            high = vf_load_runs(windows->base, line + tap + RUN_LANES);
        }
        vf samples = k == 0 || narrow ? vf_permute(low, windows->first + k)
                                      : vf_permute_two(low, high, windows->first, k);
        sum = vf_fma(weight[tap], samples, sum);
    }
    return sum;
}

/* Any windows: each lane stops at its own count. The series of the rows overlap. */
HP_INLINE void near_sums(const near_windows *windows, int taps, int64_t stride, vf *sum)
{
    HP_UNROLL
    for (int row = 0; row < HP_FILTER_NEAR_ROWS; row++)
        sum[row] = vf_set(-0.0f);
    for (int64_t k = 0; k < taps; k++) {
        vf weight = vf_load(windows->weight + k * LANES);
        vm within = vi_less(vi_set((int32_t)k), vi_load(windows->count));
        HP_UNROLL
        for (int row = 0; row < HP_FILTER_NEAR_ROWS; row++) {
            vf samples = vf_permute(vf_load_runs(windows->base, row * stride + k), windows->first);
            sum[row] = vf_select(within, vf_fma(weight, samples, sum[row]), sum[row]);
        }
    }
}

/* `fixed` is the number of taps if it is known at compile time, else 0. */
HP_INLINE void near_rows(const hp_filter *job, int top, int fixed, bool narrow, hp_type type)
{
    const hp_grouped_taps table = *job->grouped;
    const hp_panel panel = job->panel;
    const int taps = fixed ? fixed : job->taps->taps;
    const int64_t stride = job->stride / (int64_t)sizeof(float);
    const float *lines = (const float *)job->lines + top * stride;
    /* Rows past the last go to the scratch, which costs less than a test for each store. */
    void *out[HP_FILTER_NEAR_ROWS];
    for (int row = 0; row < HP_FILTER_NEAR_ROWS; row++)
        out[row] = top + row < job->rows ? job->out[top + row] : job->scratch;

    for (int64_t at = panel.outputs.first; at < panel.outputs.end; at += LANES) {
        uint64_t group = (uint64_t)at / LANES;
        near_windows windows = {.first = vi_load(table.first + at),
                                .weight = table.weight + at * taps,
                                .count = table.count + at};
        HP_UNROLL
        for (int run = 0; run < RUNS; run++)
            windows.base[run] = lines + (table.base[group * RUNS + run] - panel.columns.first);
        const int64_t x = at - panel.outputs.first, lanes = panel.outputs.end - at;
        vf weight[NEAR_UNROLLED_TAPS], sum[HP_FILTER_NEAR_ROWS];
        if (__builtin_expect(fixed && table.fewest[group] == fixed && lanes >= LANES, 1)) {
            HP_UNROLL
            for (int64_t k = 0; k < fixed; k++)
                weight[k] = vf_load(windows.weight + k * LANES);
            HP_UNROLL
            for (int row = 0; row < HP_FILTER_NEAR_ROWS; row++)
                store_values(type, out[row], x,
                             near_sum(&windows, weight, fixed, narrow, row * stride), LANES, false);
        } else {
            near_sums(&windows, job->taps->taps, stride, sum);
            HP_UNROLL
            for (int row = 0; row < HP_FILTER_NEAR_ROWS; row++)
                store_values(type, out[row], x, sum[row], lanes, false);
        }
    }
}

HP_INLINE void filter_near(const hp_filter *job)
{
    const int taps = job->taps->taps;
    const bool floats = job->out_type == HP_F32, narrow = floats && job->grouped->narrow;
    for (int top = 0; top < job->rows; top += HP_FILTER_NEAR_ROWS) {
        if (taps == 2 && narrow)
            near_rows(job, top, 2, true, HP_F32);
        else if (taps == 2)
            near_rows(job, top, 2, false, job->out_type);
        else if (taps == 4 && floats)
            near_rows(job, top, 4, false, HP_F32);
        else if (taps == 4)
            near_rows(job, top, 4, false, job->out_type);
        else if (taps == NEAR_UNROLLED_TAPS)
            near_rows(job, top, NEAR_UNROLLED_TAPS, false, job->out_type);
        else
            near_rows(job, top, 0, false, job->out_type);
    }
}

#endif
