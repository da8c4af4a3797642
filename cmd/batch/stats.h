/* A batch under --stats. */
#ifndef HP_CMD_BATCH_STATS_H
#define HP_CMD_BATCH_STATS_H

#include "cmd/batch/attempt.h"

/* Runs the job, and leaves its moments in the attempt's result. */
bool cli_attempt_measure(cli_attempt *self);

/* Adds the `result` of `input` to the batch's moments. If it cannot, this prints why and revokes
 * it. Call it in input order. */
void cli_batch_add_to_stats(cli_batch *batch, const cli_input *input, cli_result *result);

/* Prints the batch's moments as a line of JSON. */
void cli_batch_print_stats(const cli_batch *batch);

#endif
