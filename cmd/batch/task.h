/* One input's turn in a batch: its state, and what writing, stacking and checking it have in
 * shared. A function that fails on a task leaves the cause in the task's job. */
#ifndef HP_CMD_BATCH_TASK_H
#define HP_CMD_BATCH_TASK_H

#include "cmd/batch/batch_state.h"
#include "pipeline/work_queue.h"

typedef struct {
    cli_batch *batch;
    hp_worker *worker;
    const cli_input *input;
    const char *output; /* NULL until it is known */
    hp_recipe recipe;   /* the batch's, which a check adapts to its line */
    hp_job job;
    bool opened;
    hp_watcher watcher;
    cli_share share;
    json_t *recalled;                       /* the earlier line of a skipped input */
    hp_fingerprint output_file, input_file; /* for the line; the input's only if it is replaced */
    bool secured;                           /* the manifest has the line already */
    bool keeps_line;                        /* it has failed, but its line is still `recalled` */
    hp_arena arena;
} cli_task;

/* Opens the job, which cli_task_run closes. */
bool cli_task_open(cli_task *self);

/* Sets `output`, whose extension may depend on what the input holds. */
bool cli_task_name_output(cli_task *self, hp_format input_format);

/* Fails if `output` is a file that the command reads, short of --force. */
bool cli_task_spares_inputs(cli_task *self);

/* The manifest line of a task whose job has run, to be freed. */
char *cli_task_line(const cli_task *self);

#endif
