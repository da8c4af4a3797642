/* Turns weighted sums of rows into chains for the blend kernels, in the order of plan/plan.h. */
#ifndef HP_CPU_RESIZE_SUM_H
#define HP_CPU_RESIZE_SUM_H

#include "cpu/runners.h"

/* One output row under way. */
typedef struct {
    const hp_taps *taps;
    int64_t output;
    float *pending; /* hp_sum_levels() rows of hp_pending_stride() floats */
    int64_t width;
} hp_sum;

/* How many rows of partial sums may be pending. */
int64_t hp_sum_levels(int64_t taps);

/* The job's rows are at most HP_BLOCK inputs from `top` on, some of them in the sum's window.
 * Appends at most two chains that add those. With the window's last, the total goes to `out`. */
void hp_sum_add(hp_blend *job, const hp_sum *sum, int64_t top, hp_row out);

/* Sets up a job for blend_pair, with nothing prefetched: two neighbouring outputs, or one output
 * twice. The caller then sets each chain's rows and output. */
static inline void hp_sum_pair(hp_blend *job, const hp_taps *taps, const int64_t outputs[2])
{
    int64_t output = outputs[0], other = outputs[1];
    hp_row_chain *a = &job->chain[0], *b = &job->chain[1];
    a->first = 0;
    a->count = taps->count[output];
    a->weight = taps->weight + output * taps->taps;
    b->first = (int)hp_min(taps->first[other] - taps->first[output], a->count);
    b->count = taps->count[other];
    b->weight = taps->weight + other * taps->taps;
    job->rows = job->leading = b->first + b->count;
}

#endif
