/* An attempt under --stack. */
#ifndef HP_CMD_BATCH_ATTEMPT_STACK_H
#define HP_CMD_BATCH_ATTEMPT_STACK_H

#include "cmd/batch/attempt.h"

/* Runs the job into its place in the batch's stack, which it starts if no attempt has. It may wait
 * for the attempts before it. In a batch with parts, it leaves an entry in its result instead. */
bool cli_attempt_stack(cli_attempt *self);

#endif
