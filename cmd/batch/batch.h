/* Runs a recipe on a command's inputs. One file is a batch of one. */
#ifndef HP_CMD_BATCH_BATCH_H
#define HP_CMD_BATCH_BATCH_H

#include "cmd/batch/batch_checks.h"
#include "cmd/batch/batch_state.h"
#include "cmd/batch/inputs.h"

/* Call it once the batch has passed both checks of batch_checks.h. Returns the exit status. */
int cli_batch_run(cli_batch *batch);

#endif
