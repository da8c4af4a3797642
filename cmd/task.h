/* One input's turn in a batch: it is written, stacked, checked, skipped or only listed. */
#ifndef HP_CMD_TASK_H
#define HP_CMD_TASK_H

#include "cmd/batch.h"
#include "pipeline/crew.h"

/* What a task leaves to be dealt with in input order. */
typedef struct {
    int64_t index;
    cli_outcome outcome;
    char *line; /* to be freed, or NULL: its manifest line, or in a dry run its output's path */
    bool fresh; /* the manifest does not have that line yet */
} cli_ending;

/* Says all that is to be said of the input, and counts it. */
cli_ending cli_task_run(cli_batch *batch, hp_hand *hand);

/* The rest is for the ways of doing a task. A failure leaves its cause in the job. */
typedef struct {
    cli_batch *batch;
    hp_hand *hand;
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

/* Fails if `output` is a file that the command reads, short of --force. */
bool cli_task_spares_inputs(cli_task *self);

/* Puts the result in its place in the batch's stack. */
bool cli_task_stack(cli_task *self);

/* Holds the result's digest against the manifest's. */
bool cli_task_check(cli_task *self);

#endif
