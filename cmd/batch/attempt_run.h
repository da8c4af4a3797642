/* Chooses what to do with one input of a batch, does it, and reports the outcome. */
#ifndef HP_CMD_BATCH_ATTEMPT_RUN_H
#define HP_CMD_BATCH_ATTEMPT_RUN_H

#include "cmd/batch/attempt.h"

/* Sets up an attempt at `input`, which fills in `result`. `worker` is NULL for a container. */
void cli_attempt_start(cli_attempt *self, cli_batch *batch, hp_worker *worker,
                       const cli_input *input, cli_result *result);

/* Does all the work on an input that is not a container. Workers may call this side by side. */
cli_outcome cli_attempt_work(cli_attempt *self);

/* Does what comes before the parts of a container. Returns whether those are to be read. If not,
 * it sets `outcome`: the container has failed, is skipped, or is only listed by a dry run. */
bool cli_attempt_enter(cli_attempt *self, cli_outcome *outcome);

/* Prints the attempt's messages, completes its result, counts it, and frees the rest. */
void cli_attempt_end(cli_attempt *self, cli_outcome outcome);

#endif
