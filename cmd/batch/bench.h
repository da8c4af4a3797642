/* --bench */
#ifndef HP_CMD_BATCH_BENCH_H
#define HP_CMD_BATCH_BENCH_H

#include "pipeline/job.h"

/* Times an open job and prints the figures as JSON. `output` may be NULL. */
bool cli_bench(hp_job *job, int runs, hp_format format, hp_output *output);

#endif
