/* What `info` says of one input's samples, all channels together. For --stats, see moments.h. */
#ifndef HP_MEASURE_STATISTICS_H
#define HP_MEASURE_STATISTICS_H

#include "pipeline/job.h"

typedef struct {
    double min, max, mean; /* as a step sees the finite samples that are no holes; else NaN */
    int64_t nan, inf;      /* how many samples are NaN, and how many infinite */
} hp_statistics;

/* Runs the planned `job`, and sets `statistics` from its result. Returns false with the job's error
 * set. */
bool hp_statistics_measure(hp_job *job, hp_statistics *statistics);

#endif
