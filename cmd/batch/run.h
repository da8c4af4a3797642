/* A batch from its start to its closing line. */
#ifndef HP_CMD_BATCH_RUN_H
#define HP_CMD_BATCH_RUN_H

#include "cmd/batch/batch.h"

/* Runs `batch`, and prints all its messages. Returns the exit status. For the main thread. */
int cli_batch_run(cli_batch *batch);

#endif
