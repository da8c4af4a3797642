/* A task under --stack. */
#ifndef HP_CMD_BATCH_TASK_STACK_H
#define HP_CMD_BATCH_TASK_STACK_H

#include "cmd/batch/task.h"

/* Puts the result in its place in the batch's stack. */
bool cli_task_stack(cli_task *self);

#endif
