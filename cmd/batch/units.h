/* Works through a batch: makes a unit of each file, member and frame, runs them on all threads, and
 * ends them in order. */
#ifndef HP_CMD_BATCH_UNITS_H
#define HP_CMD_BATCH_UNITS_H

#include "cmd/batch/state.h"

/* Runs the units of the batch's chosen inputs, and returns when the last has ended. */
void cli_batch_run_units(cli_batch *batch);

/* Whether results go into the batch's stack. */
bool cli_batch_is_stacking(const cli_batch *batch);

#endif
