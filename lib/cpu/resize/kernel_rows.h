/* What the blend kernels share. Each function handles the same few vectors of a row, which its
 * `x` names: it loads, adds, prefetches or stores them. `sum` and `values` hold that many. */
#ifndef HP_CPU_RESIZE_KERNEL_ROWS_H
#define HP_CPU_RESIZE_KERNEL_ROWS_H

#include "cpu/simd/streaming.h"

/* `vectors` vectors from column `at` on. `lanes` is under LANES only for a single vector. */
typedef struct {
    int64_t at;
    int vectors;
    int64_t lanes;
} row_columns;

/* The columns' address. Hiding it keeps compilers from spending a register on each vector's. */
HP_INLINE void *columns_in(const void *row, hp_type type, row_columns x)
{
    uint8_t *first = (uint8_t *)row + x.at * hp_type_bytes(type);
    __asm__("" : "+r"(first));
    return first;
}

HP_INLINE void start_sums(vf *sum, row_columns x)
{
    HP_UNROLL
    for (int v = 0; v < x.vectors; v++)
        sum[v] = vf_set(-0.0f);
}

HP_INLINE void load_columns(vf *values, hp_type type, const void *row, row_columns x)
{
    row = columns_in(row, type, x);
    HP_UNROLL
    for (int64_t v = 0; v < x.vectors; v++)
        values[v] = load_values(type, row, v * LANES, x.lanes);
}

HP_INLINE void add_weighted(vf *sum, const vf *values, float weight, row_columns x)
{
    HP_UNROLL
    for (int v = 0; v < x.vectors; v++)
        sum[v] = vf_fma(vf_set(weight), values[v], sum[v]);
}

HP_INLINE void add_sums(vf *sum, const vf *other, row_columns x)
{
    HP_UNROLL
    for (int v = 0; v < x.vectors; v++)
        sum[v] += other[v];
}

HP_INLINE void prefetch_columns(const void *row, hp_type type, row_columns x, int64_t ahead)
{
    const int bytes = x.vectors > 1 ? x.vectors * LANES * hp_type_bytes(type) : 0;
    HP_UNROLL
    for (int line = 0; line < bytes; line += HP_ALIGNMENT)
        prefetch(row, x.at * hp_type_bytes(type) + ahead + line);
}

HP_INLINE void store_columns_as(const vf *sum, hp_type type, void *row, bool stream, row_columns x)
{
    row = columns_in(row, type, x);
    if (type == HP_U8 && x.vectors % 4 == 0) {
        HP_UNROLL
        for (int64_t v = 0; v < x.vectors; v += 4)
            vi_store((uint8_t *)row + v * LANES, round_to_bytes(sum + v, false), false);
        return;
    }
    HP_UNROLL
    for (int64_t v = 0; v < x.vectors; v++)
        store_values(type, row, v * LANES, sum[v], x.lanes, stream);
}

/* Chooses once for all the vectors. A single one, at a row's end, is never streamed. */
HP_INLINE void store_columns(const vf *sum, hp_row out, row_columns x)
{
    if (x.vectors > 1 && switch_to_prefetching(&out))
        prefetch_columns(out.data, out.type, x, READ_AHEAD);
    bool stream = out.stream && x.vectors > 1;
    if (out.type == HP_F32 && !stream)
        store_columns_as(sum, HP_F32, out.data, false, x);
    else if (out.type == HP_F32)
        store_columns_as(sum, HP_F32, out.data, true, x);
    else if (out.type == HP_U8)
        store_columns_as(sum, HP_U8, out.data, false, x);
    else if (!stream)
        store_columns_as(sum, HP_F16, out.data, false, x);
    else
        store_columns_as(sum, HP_F16, out.data, true, x);
}

#endif
