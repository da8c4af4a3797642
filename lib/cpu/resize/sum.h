/* Turns weighted sums of rows into jobs for the blend kernels, in the order that plan/plan.h fixes.
 *
 * That order cuts a sum into blocks of HP_BLOCK taps, and adds the blocks pairwise. So a sum under
 * way is a few rows of partial sums, its *levels*, of which level k holds 2^k blocks. */
#ifndef HP_CPU_RESIZE_SUM_H
#define HP_CPU_RESIZE_SUM_H

#include "cpu/kernels.h"

/* One output row under way. */
typedef struct {
    const hp_taps *taps;
    int64_t output; /* which of the taps' outputs it is */
    float *pending; /* hp_sum_levels() rows of hp_pending_stride() floats */
    int64_t width;  /* in samples */
} hp_sum;

/* How many levels a sum of `taps` rows needs. */
int64_t hp_sum_levels(int64_t taps);

/* Appends to `job` at most two series, which add its rows to `sum`. Those rows are at most HP_BLOCK
 * inputs from number `top` on, and some must be in the sum's window. If they include the window's
 * last, the total goes to `out`, which is otherwise unused. */
void hp_sum_add(hp_blend *job, const hp_sum *sum, int64_t top, hp_row out);

/* Sets up `job` for the blend_pair kernel to make two `outputs` of `taps`: neighbours, or the same
 * one twice. Nothing is prefetched. The caller sets `type`, `row` and each series's `out`. */
static inline void hp_sum_pair(hp_blend *job, const hp_taps *taps, const int64_t outputs[2])
{
    int64_t output = outputs[0], other = outputs[1];
    hp_row_series *a = &job->series[0], *b = &job->series[1];
    a->first = 0;
    a->count = taps->count[output];
    a->weight = taps->weight + output * taps->taps;
    b->first = (int)hp_min(taps->first[other] - taps->first[output], a->count);
    b->count = taps->count[other];
    b->weight = taps->weight + other * taps->taps;
    job->rows = job->leading = b->first + b->count;
}

#endif
