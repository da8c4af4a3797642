/* An attempt is a batch's work on one input: writing, stacking, measuring, checking or skipping it.
 * One thread makes it. A function that fails returns false, and leaves the cause in `job.error`. */
#ifndef HP_CMD_BATCH_ATTEMPT_H
#define HP_CMD_BATCH_ATTEMPT_H

#include "cmd/batch/result.h"
#include "pipeline/work_queue.h"

typedef struct {
    cli_batch *batch;
    hp_worker *worker; /* NULL for a container as a whole, whose parts do the work */
    const cli_input *input;
    cli_result *result;
    cli_target output; /* its path is NULL until it is known */
    hp_recipe recipe;  /* a copy of the batch's, which --check adapts to the manifest */
    hp_job job;
    int64_t items;  /* under --split, once the job is planned */
    hp_type stored; /* the type of the output, once the job is planned */
    bool opened;    /* the job has to be closed */
    hp_watcher watcher;
    cli_share share;
    hp_arena arena;

    /* The rest is for the input's line in a manifest. */
    json_t *recalled; /* its earlier line, under --skip-existing; owned */
    cli_fingerprint output_fingerprint;
    cli_fingerprint input_fingerprint; /* only if the output replaces the input */
    bool line_added;                   /* the manifest has the new line already */
    bool keeps_line; /* the attempt has failed, but its line is still `recalled` */
} cli_attempt;

/* Opens the job on the input. cli_attempt_run closes it. */
bool cli_attempt_open(cli_attempt *self);

/* Plans the open job for an output in `format`, or under --split for one for each item. */
bool cli_attempt_plan(cli_attempt *self, const hp_codec *format);

/* Sets `output`, whose extension may depend on `input_format`. */
bool cli_attempt_name_output(cli_attempt *self, const hp_codec *input_format);

/* Fails if `output` is a file that the command reads, unless --force is given. */
bool cli_attempt_spares_inputs(cli_attempt *self);

/* Returns the manifest's line for an attempt whose `job`, which may be an item's, has run. The
 * caller frees it. */
char *cli_attempt_line(const cli_attempt *self, const hp_job *job);

#endif
