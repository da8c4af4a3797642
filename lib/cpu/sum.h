/* Weighted sums of any number of rows, block by block in the order that ops/plan.h sets. */
#ifndef HP_CPU_SUM_H
#define HP_CPU_SUM_H

#include "cpu/runners.h"

/* One output row under way. */
typedef struct {
    const float *weight;
    int64_t taps, width;
    float *pending; /* hp_sum_levels() rows of hp_sum_stride() floats */
    int sweep;      /* if not 0, a block's chain is run this many taps at a time, */
    float *running; /* and waits in this row in between */
} hp_sum;

static inline int64_t hp_sum_stride(int64_t width)
{
    return hp_round_up(width, HP_MAX_LANES);
}

/* How many rows of block sums may be pending. */
int64_t hp_sum_levels(int64_t taps);

/* Adds the block that starts at tap `first`. The caller has set the job's type, and its rows
 * and prefetching for that block's taps. The last block writes the total to `out`. */
void hp_sum_block(const hp_kernels *kernels, const hp_sum *sum, int64_t first, hp_blend *job,
                  hp_row out);

#endif
