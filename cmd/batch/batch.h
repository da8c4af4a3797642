/* Runs a recipe on a command's inputs, several at a time. One file is a batch of one. */
#ifndef HP_CMD_BATCH_BATCH_H
#define HP_CMD_BATCH_BATCH_H

#include "cmd/batch/checks.h"
#include "cmd/batch/state.h"
#include "cmd/inputs/gather.h"

/* Runs `batch`, which has passed cli_batch_check_options and cli_batch_check_inputs, and prints all
 * its messages. Returns the exit status. For the main thread. */
int cli_batch_run(cli_batch *batch);

#endif
