/* The count, mean, deviation and range of samples, for `info` and --stats. The sums have a fixed
 * order, so bands and threads do not change a bit. */
#ifndef HP_MEASURE_MOMENTS_H
#define HP_MEASURE_MOMENTS_H

#include "pipeline/job.h"

/* Zeroed, they describe no samples. */
typedef struct {
    int64_t count; /* of the finite samples that are no holes, which the next five describe */
    double sum, mean, min, max;
    double squares;   /* the sum of the squared distances from the mean */
    int64_t nan, inf; /* how many samples are NaN, and how many infinite */
} hp_moments;

/* Runs the planned `job`, and adds its result to `moments`, of which there is one for each channel
 * if `by_channel` is set. Returns false with the job's error set. */
bool hp_moments_measure(hp_job *job, hp_moments *moments, bool by_channel);

/* Adds the finite samples of `more` to `total`. The order of the calls decides the rounding. */
void hp_moments_add(hp_moments *total, const hp_moments *more);

#endif
