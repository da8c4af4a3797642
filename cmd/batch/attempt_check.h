/* An attempt under --check. */
#ifndef HP_CMD_BATCH_ATTEMPT_CHECK_H
#define HP_CMD_BATCH_ATTEMPT_CHECK_H

#include "cmd/batch/attempt.h"

/* Runs the job without writing, and fails unless its digest is the one in the input's line. */
bool cli_attempt_check(cli_attempt *self);

/* The first half of that: opens and plans the job for the output that the line of `name` states. */
bool cli_attempt_plan_like_line(cli_attempt *self, const char *name);

/* The second half: holds the digest of `job`, which has run, against the input's line. */
bool cli_attempt_compare(cli_attempt *self, const hp_job *job);

#endif
