/* Decides which existing outputs --skip-existing trusts. */
#ifndef HP_CMD_BATCH_RESUME_H
#define HP_CMD_BATCH_RESUME_H

#include "cmd/batch/attempt.h"

/* Judges an `attempt` whose output is named, and whose input has `input_format`. Returns
 * CLI_SKIPPED if the output is good, CLI_DONE if it has to be made, or CLI_NOT_DONE with the job's
 * error set if neither is safe. With a manifest, a skipped attempt gets its `recalled` and
 * `output_fingerprint`, or if it is a container's its result gets the lines. Attempts may be judged
 * side by side. */
cli_outcome cli_resume_judge(cli_attempt *attempt, const hp_codec *input_format);

/* Returns the manifest's line for an `attempt` that was judged good. The caller frees it. */
char *cli_resume_line_of_skip(const cli_attempt *attempt);

/* Whether the batch's stack is good, since a stack is skipped whole or not at all. If so and there
 * is a manifest, this sets `stack_fingerprint`. Call it before any attempt. */
bool cli_resume_can_skip_stack(cli_batch *batch);

#endif
