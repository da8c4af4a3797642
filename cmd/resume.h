/* What a run makes of the outputs and manifest lines that an earlier one has left. */
#ifndef HP_CMD_RESUME_H
#define HP_CMD_RESUME_H

#include "cmd/task.h"

/* Under --skip-existing, what is to become of a task whose output is named: CLI_SKIPPED, CLI_DONE
 * if it has to be done, or CLI_NOT_DONE with the job's error set if neither is safe. With a
 * manifest, a skipped task has its `recalled` and `output_file` set. */
cli_outcome cli_resume_judge(cli_task *task, hp_format input_format);

/* A stack is skipped whole or not at all. With a manifest, this sets the batch's `stack_file`. */
bool cli_resume_can_skip_stack(cli_batch *batch);

/* Marks as `kept` the manifest's earlier lines that have no input in this run but must stay. */
void cli_resume_choose_kept_lines(cli_batch *batch);

/* The earlier line of the task's input, if it tells of that input being replaced; else NULL. */
json_t *cli_resume_recall_replacement(const cli_task *task);

#endif
