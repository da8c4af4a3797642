/* Works out how a command's outputs would meet its inputs and each other, before any file changes.
 * It looks at the inputs of all shards, so all shards decide alike. */
#ifndef HP_CMD_BATCH_SURVEY_H
#define HP_CMD_BATCH_SURVEY_H

#include "cmd/batch/batch.h"

/* Marks the inputs that are `set_aside` or `replaced`, and sets the batch's `lines_first`. Exits
 * with a usage error if two inputs would write one file, or if the steps could run twice on a file.
 */
void cli_batch_survey(cli_batch *batch);

#endif
