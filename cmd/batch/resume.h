/* Which existing outputs --skip-existing trusts. */
#ifndef HP_CMD_BATCH_RESUME_H
#define HP_CMD_BATCH_RESUME_H

#include "cmd/batch/task.h"

/* Under --skip-existing, what is to become of a task whose output is named: CLI_SKIPPED, CLI_DONE
 * if it has to be done, or CLI_NOT_DONE with the job's error set if neither is safe. With a
 * manifest, a skipped task has its `recalled` and `output_file` set. */
cli_outcome cli_resume_judge(cli_task *task, hp_format input_format);

/* A stack is skipped whole or not at all. With a manifest, this sets the batch's `stack_file`. */
bool cli_resume_can_skip_stack(cli_batch *batch);

#endif
