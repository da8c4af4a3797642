/* The statistics of a file's samples, taken as it streams by. */
#ifndef HP_MEASURE_STATISTICS_H
#define HP_MEASURE_STATISTICS_H

#include "pipeline/job.h"

typedef struct {
    double min, max, mean; /* of the finite samples, as a step would see them; NaN if none is */
    int64_t nan, inf;
} hp_statistics;

/* Runs a planned job. */
bool hp_statistics_measure(hp_job *job, hp_statistics *statistics);

#endif
