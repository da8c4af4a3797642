/* An attempt under --split. */
#ifndef HP_CMD_BATCH_ATTEMPT_SPLIT_H
#define HP_CMD_BATCH_ATTEMPT_SPLIT_H

#include "cmd/batch/attempt.h"

/* Writes, checks or lists a file for each item of the result, or skips them all. The attempt's
 * result gets their lines. After a failure, the files that it has written are removed. */
cli_outcome cli_attempt_split(cli_attempt *self);

#endif
