/* An attempt that writes an output of its own. */
#ifndef HP_CMD_BATCH_ATTEMPT_WRITE_H
#define HP_CMD_BATCH_ATTEMPT_WRITE_H

#include "cmd/batch/attempt.h"

/* Runs the job, or under --bench times it, and puts its output in place. A failure leaves a regular
 * file as it was. */
bool cli_attempt_write(cli_attempt *self);

/* The same for a part whose file goes into its container's output: it is left in the result. */
bool cli_attempt_encode(cli_attempt *self);

/* Opens `file` for the attempt's named output, with any directories that it needs. A failure sets
 * `error`. */
bool cli_attempt_open_output(cli_attempt *self, cli_file *file, hp_error *error);

/* Puts that `file` in place, and for a manifest sets the attempt's fingerprints. */
bool cli_attempt_commit(cli_attempt *self, cli_file *file);

#endif
