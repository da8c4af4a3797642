/* Finds the outputs that replace a file which the command reads, and refuses the unsafe cases. */
#ifndef HP_CMD_BATCH_REPLACED_H
#define HP_CMD_BATCH_REPLACED_H

#include "cmd/batch/state.h"

/* Sets the batch's `replaces`. Call it on the main thread, before any file has changed. Exits with
 * a usage error if the batch would run the steps twice on a file, or could when it is resumed. */
void cli_batch_find_replaced(cli_batch *batch);

#endif
