/* A task that writes an output of its own. */
#ifndef HP_CMD_BATCH_TASK_WRITE_H
#define HP_CMD_BATCH_TASK_WRITE_H

#include "cmd/batch/task.h"

/* Runs the job into its output, or under --bench times it. */
bool cli_task_write(cli_task *self);

#endif
