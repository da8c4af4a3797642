/* The horizontal pass where the windows of a run of outputs start near each other, as when growing.
 * Lanes are outputs, and each tap is a permutation of a few loaded inputs. */
#ifndef HP_CPU_RESIZE_KERNEL_FILTER_NEAR_H
#define HP_CPU_RESIZE_KERNEL_FILTER_NEAR_H

#include "cpu/simd/memory.h"

enum { RUNS = LANES / RUN_LANES, NEAR_ROWS = HP_FILTER_NEAR_ROWS };

/* Some lines of a panel, and where their outputs go. */
typedef struct {
    const float *line;
    int64_t stride; /* in floats */
    void *out[NEAR_ROWS];
    int64_t column, output; /* the panel's first */
} near_rows;

/* Sets `sum` to the vector of outputs from `at` on, for each row. A load serves `per_load` taps.
 * Unless they are `even`, each lane stops at its own count. */
HP_INLINE void sum_near(const hp_grouped_taps *table, const near_rows *rows, int64_t at, int taps,
                        int per_load, bool even, vf sum[NEAR_ROWS])
{
    const float *base[RUNS], *weights = table->weight + at * taps;
    HP_UNROLL
    for (int run = 0; run < RUNS; run++)
        base[run] = rows->line + (table->base[(uint64_t)at / RUN_LANES + run] - rows->column);
    const vi first = vi_load(table->first + at);
    vf loaded[NEAR_ROWS];
    HP_UNROLL
    for (int row = 0; row < NEAR_ROWS; row++)
        sum[row] = loaded[row] = vf_set(-0.0f);
    HP_UNROLL
    for (int k = 0; k < taps; k++, weights += LANES) {
        const vf weight = vf_load(weights);
        HP_UNROLL
        for (int row = 0; row < NEAR_ROWS; row++) {
            if (k % per_load == 0)
                loaded[row] = vf_load_runs(base, row * rows->stride + k);
            vf next = vf_fma(weight, vf_permute(loaded[row], first + k % per_load), sum[row]);
            sum[row] =
                even ? next
                     : vf_select(vi_less(vi_set(k), vi_load(table->count + at)), next, sum[row]);
        }
    }
}

/* Makes vectors of outputs from `at` on while all their windows have `taps`. Returns how far it
 * got. */
HP_INLINE int64_t filter_even(const hp_filter *job, near_rows rows, int64_t at, int taps,
                              int per_load, hp_type type)
{
    const hp_grouped_taps table = *job->grouped;
    const int64_t end = hp_min(table.even_until[at / LANES], job->panel.outputs.end & -LANES);
    for (; at < end; at += LANES) {
        vf sum[NEAR_ROWS];
        sum_near(&table, &rows, at, taps, per_load, true, sum);
        HP_UNROLL
        for (int row = 0; row < NEAR_ROWS; row++)
            store_values(type, rows.out[row], at - rows.output, sum[row], LANES, false);
    }
    return at;
}

HP_INLINE int64_t filter_even_of(const hp_filter *job, const near_rows *rows, int64_t at, int taps)
{
    if (job->out_type != HP_F32)
        return filter_even(job, *rows, at, taps, 1, job->out_type);
    return job->grouped->narrow ? filter_even(job, *rows, at, taps, 2, HP_F32)
                                : filter_even(job, *rows, at, taps, 1, HP_F32);
}

/* The taps of bilinear, bicubic and Lanczos are unrolled, in loops that keep all in registers. */
HP_OUTLINE int64_t filter_even_as(const hp_filter *job, const near_rows *rows, int64_t at)
{
    const int taps = job->taps->taps;
    return taps == 2   ? filter_even_of(job, rows, at, 2)
           : taps == 4 ? filter_even_of(job, rows, at, 4)
           : taps == 6 ? filter_even_of(job, rows, at, 6)
                       : at;
}

HP_INLINE void filter_near(const hp_filter *job)
{
    const hp_range outputs = job->panel.outputs;
    const int64_t stride = job->stride / (int64_t)sizeof(float);
    for (int top = 0; top < job->rows; top += NEAR_ROWS) {
        near_rows rows = {(const float *)job->lines + top * stride, stride,
                          .column = job->panel.columns.first, .output = outputs.first};
        /* Rows past the last go to the scratch, which costs less than a test for each store. */
        for (int row = 0; row < NEAR_ROWS; row++)
            rows.out[row] = top + row < job->rows ? job->out[top + row] : job->scratch;
        for (int64_t at = outputs.first; at < outputs.end; at += LANES) {
            at = filter_even_as(job, &rows, at);
            if (at == outputs.end)
                break;
            vf sum[NEAR_ROWS];
            sum_near(job->grouped, &rows, at, job->taps->taps, 1, false, sum);
            for (int row = 0; row < NEAR_ROWS; row++)
                store_values(job->out_type, rows.out[row], at - rows.output, sum[row],
                             outputs.end - at, false);
        }
    }
}

#endif
