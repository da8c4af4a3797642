/* Takes a batch's units from its source to its sink: runs them on all threads, ends them in order,
 * and reports, counts and records what has become of each. */
#ifndef HP_CMD_BATCH_WORK_H
#define HP_CMD_BATCH_WORK_H

#include "cmd/batch/batch.h"

/* Returns when the last unit of the batch's chosen inputs has ended. */
void cli_batch_work(cli_batch *batch);

#endif
