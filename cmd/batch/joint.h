/* An output that many units share: a stack, a tar archive or a stream of frames. It is skipped
 * whole or not at all. Its lines of the manifest wait in a scratch file until it is in place, since
 * they hold its hash. Only cli_joint_claim and reading `lost` are thread-safe. */
#ifndef HP_CMD_BATCH_JOINT_H
#define HP_CMD_BATCH_JOINT_H

#include <stdio.h>

#include "cmd/batch/source.h"

struct cli_joint {
    cli_output output;
    bool skipped;     /* it is up to date */
    atomic_bool lost; /* it cannot be written, so no more is done for it */
    hp_error error;   /* why */
    bool told;        /* that has been printed */
    void *state;      /* the sink's own, which is freed with the rest */

    cli_batch *batch;
    cli_key recipe; /* which also covers the names of the inputs */
    bool holds_lines;
    FILE *lines;
    int64_t line_count;
    cli_table left_out; /* the new status of some lines, by their number */
};

/* For --skip-existing without a manifest: whether the file at `path` is whole, and has the shapes
 * and types that the units of `source` would give. If an input is a pipe, `source` has no inputs.
 */
typedef bool (*cli_joint_fits)(const char *path, cli_source *source);

/* Claims and judges `path`, as the output of the container `input`, or of all chosen inputs if
 * that is NULL. Without `fits` it is a stream, whose lines do not wait. NULL with `error` set. */
cli_joint *cli_joint_new(cli_batch *batch, const cli_input *input, const char *path,
                         cli_joint_fits fits, hp_error *error);

/* For a sink's `begin`: makes the batch's `joint` in that way, or says why not. */
bool cli_joint_begin(cli_batch *batch, cli_joint_fits fits);

/* For a sink's `claim`: gives the unit its share in its own `joint`, or else in the batch's. */
bool cli_joint_claim(cli_unit *unit);

/* Opens the output's file, unless it is open. */
bool cli_joint_open(cli_joint *self, hp_error *error);

/* Gives up the output: sets `lost`, and keeps a copy of the first `error`. */
void cli_joint_lose(cli_joint *self, const hp_error *error);

/* Keeps a line until cli_joint_release. */
void cli_joint_hold(cli_joint *self, const cli_record *record);

/* Changes the successes among the lines held so far, from number `first`, to the `status` for which
 * their sample is left out. A failure gets this text. */
void cli_joint_leave_out(cli_joint *self, int64_t first, cli_outcome status);
#define CLI_LEFT_OUT "it is left out, since an image with the same name up to the first dot failed"

/* Puts the open output in place. On failure, it sets `lost`. */
bool cli_joint_commit(cli_joint *self);

/* Gives the manifest the lines. If the output is not in place, `failure` says so in each. */
void cli_joint_release(cli_joint *self, const char *failure);

/* For a sink's `finish`: says why the output is not `placed`, unless that has been said, and then
 * releases the lines with that `failure`. Returns `placed`. */
bool cli_joint_finish(cli_joint *self, bool placed, const char *failure);

/* The same for a stack, which this first has `complete` write and then puts in place. It does not
 * if there are no `successes`, or if an input has failed without --skip-failed. */
bool cli_joint_finish_stack(cli_joint *self, bool successes,
                            bool (*complete)(cli_batch *, hp_error *));

/* Discards the file, unless it is in place. `self` may be NULL. */
void cli_joint_free(cli_joint *self);

#endif
