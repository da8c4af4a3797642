/* Which of a manifest's earlier lines outlast a run that does not renew them. */
#ifndef HP_CMD_BATCH_RESUME_LINES_H
#define HP_CMD_BATCH_RESUME_LINES_H

#include "cmd/batch/task.h"

/* Marks as `kept` the manifest's earlier lines that have no input in this run but must stay. */
void cli_resume_choose_kept_lines(cli_batch *batch);

/* The earlier line of the task's input, if it tells of that input being replaced; else NULL. */
json_t *cli_resume_recall_replacement(const cli_task *task);

#endif
