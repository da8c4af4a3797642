/* Mistakes in a batch's command, found before any work. Each function exits with a usage error if
 * it finds one. */
#ifndef HP_CMD_BATCH_CHECKS_H
#define HP_CMD_BATCH_CHECKS_H

#include "cmd/batch/batch.h"

/* Refuses the batch options of `command` that clash, or could have no effect on `destination`. */
void cli_batch_check_options(const hp_command *command, const cli_destination *destination);

/* Refuses inputs that the batch's destination or its options cannot take. */
void cli_batch_check_inputs(const cli_batch *batch);

#endif
