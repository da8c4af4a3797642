#include "measure/statistics.h"

#include <math.h>

#include "core/samples.h"
#include "measure/holes.h"

typedef struct {
    hp_hole hole;
    int64_t total, nan, inf, holes;
    double min, max, sum;
} tally;

static void count_row(tally *seen, hp_samples samples)
{
    double min = seen->min, max = seen->max, sum = 0;
    for (int64_t x = 0; x < samples.count; x++) {
        double value = hp_samples_get(&samples, x);
        if (!isfinite(value)) {
            ++*(isnan(value) ? &seen->nan : &seen->inf);
            continue;
        }
        if (hp_is_hole(seen->hole, value)) {
            seen->holes++;
            continue;
        }
        min = value < min ? value : min;
        max = value > max ? value : max;
        sum += value;
    }
    seen->min = min;
    seen->max = max;
    seen->sum += sum;
}

/* Row by row across the planes, so that the sum's rounding does not depend on the bands. */
static bool count_rows(void *state, const hp_view *view, hp_range rows, hp_error *error)
{
    (void)error;
    tally *seen = state;
    for (int64_t row = rows.first; row < rows.end; row++)
        for (int64_t plane = 0; plane < view->tensor.shape.c * view->tensor.shape.d; plane++)
            count_row(seen, hp_samples_of(view, plane, row, seen->total));
    return true;
}

/* A level becomes the fp32 that a step would load. */
static double as_loaded(double sample, float range)
{
    return range == 1 ? sample : (float)sample / range;
}

bool hp_statistics_measure(hp_job *job, hp_statistics *statistics)
{
    tally seen = {hp_carry_description(job).hole, .total = hp_dims_count(&job->dims),
                  .min = INFINITY, .max = -INFINITY};
    hp_row_consumer consumer = {count_rows, &seen};
    if (!hp_job_drain(job, &consumer, 1))
        return false;
    float range = hp_chain_range(&job->chain, job->chain.tensor.type);
    int64_t finite = seen.total - seen.nan - seen.inf - seen.holes;
    *statistics = (hp_statistics){.min = finite ? as_loaded(seen.min, range) : NAN,
                                  .max = finite ? as_loaded(seen.max, range) : NAN,
                                  .mean = finite ? seen.sum / (double)finite / range : NAN,
                                  .nan = seen.nan,
                                  .inf = seen.inf};
    return true;
}
