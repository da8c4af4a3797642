/* What makes a batch a usage error. All of it is found before any work. */
#ifndef HP_CMD_BATCH_BATCH_CHECKS_H
#define HP_CMD_BATCH_BATCH_CHECKS_H

#include "cmd/batch/batch_state.h"

/* Refuses batch options that clash or could have no effect. */
void cli_batch_check_options(const hp_command *command, const cli_destination *destination);

/* Refuses inputs that the destination cannot take, or that would write one output. */
void cli_batch_check_inputs(const cli_batch *batch);

#endif
