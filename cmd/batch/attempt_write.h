/* An attempt that writes an output of its own. */
#ifndef HP_CMD_BATCH_ATTEMPT_WRITE_H
#define HP_CMD_BATCH_ATTEMPT_WRITE_H

#include "cmd/batch/attempt.h"

/* Runs the job, or under --bench times it, and puts its output in place. A failure leaves a regular
 * file as it was. */
bool cli_attempt_write(cli_attempt *self);

#endif
