/* The kernel for a vertical pass over bytes whose windows overlap, for one instruction set.
 * Widening a byte costs as much as several taps, so it is done once: the pass goes down the rows in
 * narrow strips, and keeps the last few of them, widened, in the nearest cache. */
#include "cpu/kernel_table.h"

#include "cpu/resize/kernel_rows.h"

enum {
    STRIP_VECTORS = 8, /* enough chains to keep the FMA units busy */
    STRIP_WIDTH = STRIP_VECTORS * LANES,
    /* In bytes. Many rows are prefetched at once, so none goes far. */
    STRIP_AHEAD = 128 + 2 * STRIP_WIDTH,
};

/* Row k of a job is at place k % HP_STRIP_TAPS. */
typedef vf widened_rows[HP_STRIP_TAPS][STRIP_VECTORS];

/* Sets `sum` to the chain of `count` rows from `first` on. */
HP_INLINE void sum_widened(vf *sum, widened_rows ring, uint64_t first, const float *weight,
                           int64_t count, int vectors)
{
    const row_columns x = {0, vectors, LANES};
    start_sums(sum, x);
    for (int64_t k = 0; k < count; k++) {
        vf values[STRIP_VECTORS];
        load_columns(values, HP_F32, ring[(first + k) % HP_STRIP_TAPS], x);
        add_weighted(sum, values, weight[k], x);
    }
}

HP_INLINE void blend_strip(const hp_strips *job, int64_t count, row_columns x)
{
    widened_rows ring;
    const int64_t ahead =
        x.at + STRIP_AHEAD < count ? STRIP_AHEAD : STRIP_AHEAD - count + job->below;
    uint64_t widened = 0;
    for (const hp_strip_output *y = job->output; y < job->output + job->outputs; y++) {
        for (const uint64_t end = y->first + y->count; widened < end; widened++) {
            const void *row = job->row[widened];
            prefetch_columns(row, HP_U8, x, ahead);
            load_columns(ring[widened % HP_STRIP_TAPS], HP_U8, row, x);
        }
        vf sum[STRIP_VECTORS], first_block[STRIP_VECTORS];
        if (y->count <= HP_BLOCK) {
            sum_widened(sum, ring, y->first, y->weight, y->count, x.vectors);
        } else {
            sum_widened(first_block, ring, y->first, y->weight, HP_BLOCK, x.vectors);
            sum_widened(sum, ring, y->first + HP_BLOCK, y->weight + HP_BLOCK, y->count - HP_BLOCK,
                        x.vectors);
            add_sums(sum, first_block, x);
        }
        store_columns_as(sum, HP_F32, y->out, false, x);
    }
}

static void blend_strips(const hp_strips *job, int64_t count)
{
    /* The last strip overlaps the one before it. */
    for (int64_t at = 0; count >= STRIP_WIDTH && at < count; at += STRIP_WIDTH)
        blend_strip(job, count,
                    (row_columns){hp_min(at, count - STRIP_WIDTH), STRIP_VECTORS, LANES});
    for (int64_t at = 0; count < STRIP_WIDTH && at < count; at += LANES)
        blend_strip(job, count, (row_columns){at, 1, count - at});
}

HP_SHARE_KERNEL(blend_strips);
