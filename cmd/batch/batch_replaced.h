/* Finds the outputs that replace a file which the command reads, and refuses the unsafe cases. */
#ifndef HP_CMD_BATCH_BATCH_REPLACED_H
#define HP_CMD_BATCH_BATCH_REPLACED_H

#include "cmd/batch/batch_state.h"

/* Sets `replaces` before any file has changed. Refuses a batch that would run the steps twice on a
 * file, or could do so when it is resumed. */
void cli_batch_find_replaced(cli_batch *batch);

#endif
