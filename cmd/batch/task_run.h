/* Chooses what to do with one input of a batch, does it, and reports the outcome. */
#ifndef HP_CMD_BATCH_TASK_RUN_H
#define HP_CMD_BATCH_TASK_RUN_H

#include "cmd/batch/batch_state.h"
#include "pipeline/work_queue.h"

/* What a task leaves to be dealt with in input order. */
typedef struct {
    int64_t index;
    cli_outcome outcome;
    char *line; /* to be freed, or NULL: its manifest line, or in a dry run its output's path */
    bool fresh; /* the manifest does not have that line yet */
} cli_ending;

/* Says all that is to be said of the input, and counts it. */
cli_ending cli_task_run(cli_batch *batch, hp_worker *worker);

#endif
