/* --stats: the count, mean, deviation and range of each channel, over any number of results. The
 * sums have a fixed order, so bands and threads do not change a bit. */
#ifndef HP_MEASURE_MOMENTS_H
#define HP_MEASURE_MOMENTS_H

#include "pipeline/job.h"

/* These describe finite samples only. Zeroed, they describe no samples. */
typedef struct {
    int64_t count;
    double mean, min, max;
    double squares; /* the sum of the squared distances from the mean */
} hp_moments;

/* Starts zeroed. The owner frees `at`. */
typedef struct {
    hp_moments *at;
    int64_t channels;
} hp_channel_moments;

/* Runs the planned `job`, and sets `moments` from its result. Returns false with the job's error
 * set. */
bool hp_moments_measure(hp_job *job, hp_channel_moments *moments);

/* Adds `more` to `total`. The order of the calls decides the rounding. Returns false with `error`
 * set, as when they differ in channels. */
bool hp_moments_add(hp_channel_moments *total, const hp_channel_moments *more, hp_error *error);

#endif
