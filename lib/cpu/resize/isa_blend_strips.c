/* The kernel for a vertical pass over bytes whose windows overlap, for one instruction set.
 * Widening a byte costs as much as several taps, so it is done once: the pass goes down the rows in
 * narrow strips, and each pair of outputs hands its widened rows on to the next. */
#include "cpu/kernel_table.h"

#include "cpu/resize/kernel_pair.h"

enum { STRIP_AHEAD = 384 }; /* bytes; many rows are prefetched at once, so none goes far */

HP_INLINE void blend_strip(const hp_strips *job, bool blocks, int64_t count, row_columns x)
{
    vf ring[HP_PAIR_TAPS][PAIR_VECTORS];
    int64_t ahead = x.at + STRIP_AHEAD < count ? STRIP_AHEAD : STRIP_AHEAD - count + job->below;
    for (int i = 0, top = 0; i < job->pairs; top += job->advance[i++]) {
        const hp_blend *pair = &job->pair[i];
        pair_shape y = {pair->chain[1].first,
                        pair->chain[0].count,
                        pair->rows,
                        pair->leading,
                        blocks,
                        ring,
                        top,
                        job->advance[i],
                        ahead};
        pair_columns(pair, HP_U8, y, x);
    }
}

static void blend_strips(const hp_strips *job, int64_t count)
{
    for (int64_t at = 0; count >= PAIR_STRETCH && at < count; at += PAIR_STRETCH) {
        row_columns x = {hp_min(at, count - PAIR_STRETCH), PAIR_VECTORS, LANES};
        if (job->taps > HP_BLOCK)
            blend_strip(job, true, count, x);
        else
            blend_strip(job, false, count, x);
    }
    for (int64_t at = 0; count < PAIR_STRETCH && at < count; at += LANES)
        blend_strip(job, true, count, (row_columns){at, 1, count - at});
}

HP_SHARE_KERNEL(blend_strips);
