/* A task under --check. */
#ifndef HP_CMD_BATCH_TASK_CHECK_H
#define HP_CMD_BATCH_TASK_CHECK_H

#include "cmd/batch/task.h"

/* Holds the result's digest against the manifest's. */
bool cli_task_check(cli_task *self);

#endif
