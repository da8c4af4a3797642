/* Chooses what to do with one input of a batch, does it, and reports the outcome. */
#ifndef HP_CMD_BATCH_ATTEMPT_RUN_H
#define HP_CMD_BATCH_ATTEMPT_RUN_H

#include "cmd/batch/state.h"
#include "pipeline/work_queue.h"

/* What an attempt leaves to be dealt with in input order. */
typedef struct {
    int64_t index; /* among the batch's chosen inputs */
    cli_outcome outcome;
    char *line; /* to be freed, or NULL: its manifest line, or in a dry run its output's path */
    bool fresh; /* the manifest does not have that line yet */
} cli_attempt_result;

/* Makes the attempt at the chosen input that has the index of `worker`, prints its messages, and
 * counts it in the batch's progress. Workers may call this side by side. */
cli_attempt_result cli_attempt_run(cli_batch *batch, hp_worker *worker);

#endif
