/* Timing a job's steps from memory to memory. */
#ifndef HP_MEASURE_BENCH_H
#define HP_MEASURE_BENCH_H

#include "pipeline/job.h"

typedef struct {
    double median_ms, min_ms; /* of one run */
    double transfer_ms;       /* on a GPU: sending the input and fetching the result, once each */
} hp_timing;

/* Loads the input of an open, unplanned `job` whole. Then it plans and runs the steps `runs` times,
 * up to samples of the type that `format` stores, and sets `timing`. They are left planar, unless
 * the input is interleaved bytes. On a GPU the timed runs leave the data there. The last result is
 * written to `output` unless that is NULL. Returns false with the job's error set. */
bool hp_bench_run(hp_job *job, int runs, const hp_codec *format, hp_output *output,
                  hp_timing *timing);

#endif
