/* The figures that --bench prints. */
#ifndef HP_CMD_BATCH_BENCH_H
#define HP_CMD_BATCH_BENCH_H

#include "pipeline/job.h"

/* Calls hp_bench_run with these arguments, and prints the timing as a line of JSON. Returns false
 * with the job's error set. */
bool cli_bench(hp_job *job, int runs, const hp_codec *format, hp_output *output);

#endif
