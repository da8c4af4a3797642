/* The kernel that makes two neighbouring rows of a vertical pass, loading the rows that they share
 * once. */
#ifndef HP_CPU_RESIZE_KERNEL_BLEND_PAIR_H
#define HP_CPU_RESIZE_KERNEL_BLEND_PAIR_H

#include "cpu/resize/kernel_rows.h"

/* For each of the two: enough to keep the FMA units busy, and whole cache lines even in fp16. */
enum { PAIR_VECTORS = LANES < 8 ? 8 : 4, PAIR_STRETCH = PAIR_VECTORS * LANES };

/* The first sum has the rows before `end`, and the second those from `shift` on. */
typedef struct {
    int shift, end, rows, leading;
    bool blocks;   /* a sum may have two */
    int64_t ahead; /* as in hp_blend */
} pair_shape;

typedef struct {
    vf series[PAIR_VECTORS], first_block[PAIR_VECTORS];
} pair_sum;

HP_INLINE void pair_tap(pair_sum *sum, const vf *values, const float *weight, int64_t tap,
                        bool blocks, row_columns x)
{
    if (blocks && __builtin_expect(tap == HP_BLOCK, 0)) {
        start_sums(sum->first_block, x);
        add_sums(sum->first_block, sum->series, x);
        start_sums(sum->series, x);
    }
    add_weighted(sum->series, values, weight[tap], x);
}

/* Adds the rows from `first` to `end` to `a` and `b`, where they are given. */
HP_INLINE void pair_taps(const hp_blend *job, hp_type type, pair_shape y, row_columns x, int first,
                         int end, pair_sum *a, pair_sum *b)
{
    for (int64_t k = first; k < end; k++) {
        vf values[PAIR_VECTORS];
        if (k >= y.leading)
            prefetch_columns(job->row[k], type, x, y.ahead);
        load_columns(values, type, job->row[k], x);
        HP_UNROLL
        for (int v = 0; v < x.vectors; v++)
            values[v] = a && b ? vf_in_register(values[v]) : values[v];
        if (a)
            pair_tap(a, values, job->series[0].weight, k, y.blocks, x);
        if (b)
            pair_tap(b, values, job->series[1].weight, k - y.shift, y.blocks, x);
    }
}

HP_INLINE void pair_finish(pair_sum *sum, bool blocks, hp_row out, row_columns x)
{
    if (blocks) /* a first block that was never set is -0, which changes nothing */
        add_sums(sum->series, sum->first_block, x);
    store_columns(sum->series, out, x);
}

HP_INLINE void pair_columns(const hp_blend *job, hp_type type, pair_shape y, row_columns x)
{
    pair_sum a, b;
    start_sums(a.series, x);
    start_sums(a.first_block, x);
    pair_taps(job, type, y, x, 0, y.shift, &a, NULL);
    start_sums(b.series, x);
    start_sums(b.first_block, x);
    pair_taps(job, type, y, x, y.shift, y.end, &a, &b);
    pair_finish(&a, y.blocks, job->series[0].out, x);
    pair_taps(job, type, y, x, y.end, y.rows, NULL, &b);
    pair_finish(&b, y.blocks, job->series[1].out, x);
}

/* These return how far they got. */

HP_INLINE int64_t pair_stretches(const hp_blend *job, hp_type type, pair_shape y, int64_t count)
{
    int64_t at = 0;
    for (; at + PAIR_STRETCH <= count; at += PAIR_STRETCH)
        pair_columns(job, type, y, (row_columns){at, PAIR_VECTORS, LANES});
    return at;
}

/* In a copy of the job where all else is constant, the addresses stay in registers. So do the
 * weights of two taps, but more would crowd out the sums. */
HP_INLINE int64_t pair_unrolled_as(const hp_blend *job, int taps, int shift, hp_type out_type,
                                   bool stream, int64_t count)
{
    hp_blend copy;
    float weight[2][4];
    for (int i = 0; i < 2; i++) {
        for (int k = 0; k < taps; k++)
            weight[i][k] = job->series[i].weight[k];
        copy.series[i].weight = taps > 2 ? job->series[i].weight : weight[i];
        copy.series[i].out = (hp_row){job->series[i].out.data, out_type, stream};
    }
    for (int k = 0; k < taps + shift; k++)
        copy.row[k] = job->row[k];
    return pair_stretches(&copy, HP_F32, (pair_shape){shift, taps, taps + shift, taps + shift},
                          count);
}

HP_INLINE int64_t pair_unrolled_to(const hp_blend *job, int taps, int shift, int64_t count)
{
    hp_row out = job->series[0].out;
    if (out.type == HP_U8)
        return pair_unrolled_as(job, taps, shift, HP_U8, false, count);
    if (out.type == HP_F32)
        return out.stream ? pair_unrolled_as(job, taps, shift, HP_F32, true, count)
                          : pair_unrolled_as(job, taps, shift, HP_F32, false, count);
    return out.stream ? pair_unrolled_as(job, taps, shift, HP_F16, true, count)
                      : pair_unrolled_as(job, taps, shift, HP_F16, false, count);
}

/* Growing spends its time in two or four taps of fp32. */
HP_INLINE int64_t pair_unrolled(const hp_blend *job, pair_shape y, int64_t count)
{
    if (y.rows != y.end + y.shift || y.leading < y.rows || y.shift > 1)
        return 0;
    if (y.end == 2)
        return y.shift ? pair_unrolled_to(job, 2, 1, count) : pair_unrolled_to(job, 2, 0, count);
    if (y.end == 4)
        return y.shift ? pair_unrolled_to(job, 4, 1, count) : pair_unrolled_to(job, 4, 0, count);
    return 0;
}

HP_INLINE void pair_from(const hp_blend *job, hp_type type, int64_t count)
{
    const hp_row_series *a = &job->series[0], *b = &job->series[1];
    const pair_shape one_block = {b->first, a->count, job->rows, job->leading, .ahead = job->ahead};
    pair_shape any = one_block;
    any.blocks = true;
    int64_t at = type == HP_F32 && LANES > 1 ? pair_unrolled(job, one_block, count) : 0;
    if (at == 0)
        at = a->count <= HP_BLOCK && b->count <= HP_BLOCK
                 ? pair_stretches(job, type, one_block, count)
                 : pair_stretches(job, type, any, count);
    for (; at + LANES <= count; at += LANES)
        pair_columns(job, type, any, (row_columns){at, 1, LANES});
    /* The last whole vector, overlapping the one before, is quicker than a part of one. It would
     * pull a streamed line back into the cache, though. */
    if (at < count && at > 0 && !a->out.stream)
        pair_columns(job, type, any, (row_columns){count - LANES, 1, LANES});
    else if (at < count)
        pair_columns(job, type, any, (row_columns){at, 1, count - at});
}

static void blend_pair(const hp_blend *job, int64_t count)
{
    if (job->type == HP_F32)
        pair_from(job, HP_F32, count);
    else if (job->type == HP_F16)
        pair_from(job, HP_F16, count);
    else
        pair_from(job, HP_U8, count);
}

#endif
