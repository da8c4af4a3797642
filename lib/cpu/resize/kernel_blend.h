/* The kernel that runs any series over some rows: a sweep of a strong shrink, or a block of the
 * slices or channels that are mixed. */
#ifndef HP_CPU_RESIZE_KERNEL_BLEND_H
#define HP_CPU_RESIZE_KERNEL_BLEND_H

#include "cpu/resize/kernel_rows.h"

enum {
    BLEND_VECTORS = 8, /* independent sums, to cover the latency of two FMA units */
    BLEND_BYTES = 256, /* of a row at a time; longer bursts of prefetches stall the sums */
};

/* With `widened`, the rows' values are there. */
HP_INLINE void run_series(const hp_blend *job, const hp_row_series *series, hp_type type,
                          vf (*widened)[BLEND_VECTORS], int64_t width, row_columns x)
{
    vf sum[BLEND_VECTORS], values[BLEND_VECTORS];
    if (series->start)
        load_columns(sum, HP_F32, series->start, x);
    else
        start_sums(sum, x);
    for (int64_t k = 0; k < series->count; k++) {
        if (!widened)
            load_columns(values, type, job->row[series->first + k], x);
        add_weighted(sum, widened ? widened[series->first + k] : values, series->weight[k], x);
    }
    for (uint32_t levels = series->carries; levels; levels &= levels - 1) {
        load_columns(values, HP_F32,
                     series->pending + __builtin_ctz(levels) * hp_pending_stride(width), x);
        add_sums(sum, values, x);
    }
    store_columns(sum, series->out, x);
}

HP_INLINE void blend_columns(const hp_blend *job, hp_type type, int64_t width, row_columns x)
{
    for (int row = job->leading; row < job->rows; row++)
        prefetch_columns(job->row[row], type, x, job->ahead);
    /* Bytes take four instructions to widen, so that is done once for all series. */
    vf widened[HP_BLOCK][BLEND_VECTORS];
    for (int row = 0; type == HP_U8 && row < job->rows; row++)
        load_columns(widened[row], type, job->row[row], x);
    for (const hp_row_series *series = job->series; series < job->series + job->series_count;
         series++)
        run_series(job, series, type, type == HP_U8 ? widened : NULL, width, x);
}

HP_INLINE void blend_from(const hp_blend *job, hp_type type, int64_t count)
{
    const int vectors = (int)hp_min(BLEND_VECTORS, BLEND_BYTES / LANES / hp_type_bytes(type));
    const int64_t stretch = (int64_t)vectors * LANES;
    int64_t at = 0;
    for (; at + stretch <= count; at += stretch)
        blend_columns(job, type, count, (row_columns){at, vectors, LANES});
    for (; at < count; at += LANES)
        blend_columns(job, type, count, (row_columns){at, 1, count - at});
}

static void blend(const hp_blend *job, int64_t count)
{
    if (job->type == HP_F32)
        blend_from(job, HP_F32, count);
    else if (job->type == HP_F16)
        blend_from(job, HP_F16, count);
    else
        blend_from(job, HP_U8, count);
}

#endif
