/* Timing a job's steps from memory to memory. */
#ifndef HP_MEASURE_BENCH_H
#define HP_MEASURE_BENCH_H

#include "pipeline/job.h"

typedef struct {
    double median_ms, min_ms;
    double transfer_ms; /* on a GPU: sending the input and fetching the result, once each */
} hp_timing;

/* Loads an open job's input whole, then plans and runs its steps `runs` times, up to planar samples
 * of the type that `format` stores. Writes the last result to `output` unless that is NULL. On
 * a GPU the timed runs leave the data there. */
bool hp_bench_run(hp_job *job, int runs, hp_format format, hp_output *output, hp_timing *timing);

#endif
