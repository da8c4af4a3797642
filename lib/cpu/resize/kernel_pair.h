/* Sums a few columns of two neighbouring outputs of a vertical pass, loading the rows that they
 * share once. */
#ifndef HP_CPU_RESIZE_KERNEL_PAIR_H
#define HP_CPU_RESIZE_KERNEL_PAIR_H

#include "cpu/resize/kernel_rows.h"

/* For each of the two: enough to keep the FMA units busy, and whole cache lines even in fp16. */
enum { PAIR_VECTORS = LANES < 8 ? 8 : 4, PAIR_STRETCH = PAIR_VECTORS * LANES };

/* The first sum has the rows before `end`, and the second those from `shift` on. */
typedef struct {
    int shift, end, rows, leading;
    bool blocks; /* a sum may have two */
    /* Optional: a ring of HP_PAIR_TAPS rows that pairs hand on, widened. The rows before `leading`
     * are read from it, and those from `kept` on are written to it. Row 0 is at place `top`. */
    vf (*ring)[PAIR_VECTORS];
    int top, kept;
    int64_t ahead; /* as in hp_blend */
} pair_shape;

typedef struct {
    vf chain[PAIR_VECTORS], first_block[PAIR_VECTORS];
} pair_sum;

HP_INLINE void pair_tap(pair_sum *sum, const vf *values, const float *weight, int64_t tap,
                        bool blocks, row_columns x)
{
    if (blocks && __builtin_expect(tap == HP_BLOCK, 0)) {
        start_sums(sum->first_block, x);
        add_sums(sum->first_block, sum->chain, x);
        start_sums(sum->chain, x);
    }
    add_weighted(sum->chain, values, weight[tap], x);
}

HP_INLINE void pair_row(const hp_blend *job, pair_shape y, row_columns x, int64_t k, vf *values,
                        pair_sum *a, pair_sum *b)
{
    HP_UNROLL
    for (int v = 0; v < x.vectors; v++)
        values[v] = a && b ? vf_in_register(values[v]) : values[v];
    if (a)
        pair_tap(a, values, job->chain[0].weight, k, y.blocks, x);
    if (b)
        pair_tap(b, values, job->chain[1].weight, k - y.shift, y.blocks, x);
}

/* Adds the rows from `first` to `end` to `a` and `b`, where they are given. */
HP_INLINE void pair_taps(const hp_blend *job, hp_type type, pair_shape y, row_columns x, int first,
                         int end, pair_sum *a, pair_sum *b)
{
    vf values[PAIR_VECTORS];
    int64_t k = first;
    for (; y.ring && k < hp_min(end, y.leading); k++) {
        load_columns(values, HP_F32, y.ring[(uint64_t)(y.top + k) % HP_PAIR_TAPS],
                     (row_columns){0, x.vectors, LANES});
        pair_row(job, y, x, k, values, a, b);
    }
    for (; k < end; k++) {
        if (y.ring || k >= y.leading)
            prefetch_columns(job->row[k], type, x, y.ahead);
        load_columns(values, type, job->row[k], x);
        if (y.ring && k >= y.kept)
            store_columns_as(values, HP_F32, y.ring[(uint64_t)(y.top + k) % HP_PAIR_TAPS], false,
                             (row_columns){0, x.vectors, LANES});
        pair_row(job, y, x, k, values, a, b);
    }
}

HP_INLINE void pair_finish(pair_sum *sum, bool blocks, hp_row out, row_columns x)
{
    if (blocks) /* a first block that was never set is -0, which changes nothing */
        add_sums(sum->chain, sum->first_block, x);
    store_columns(sum->chain, out, x);
}

HP_INLINE void pair_columns(const hp_blend *job, hp_type type, pair_shape y, row_columns x)
{
    pair_sum a, b;
    start_sums(a.chain, x);
    start_sums(a.first_block, x);
    pair_taps(job, type, y, x, 0, y.shift, &a, NULL);
    start_sums(b.chain, x);
    start_sums(b.first_block, x);
    pair_taps(job, type, y, x, y.shift, y.end, &a, &b);
    pair_finish(&a, y.blocks, job->chain[0].out, x);
    pair_taps(job, type, y, x, y.end, y.rows, NULL, &b);
    pair_finish(&b, y.blocks, job->chain[1].out, x);
}

#endif
