/* An attempt under --check. */
#ifndef HP_CMD_BATCH_ATTEMPT_CHECK_H
#define HP_CMD_BATCH_ATTEMPT_CHECK_H

#include "cmd/batch/attempt.h"

/* Runs the job without writing, and fails unless its digest is the one in the input's line. */
bool cli_attempt_check(cli_attempt *self);

#endif
