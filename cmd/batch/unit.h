/* A unit is what a batch hands to a thread. Units are made in input order, and end in it. */
#ifndef HP_CMD_BATCH_UNIT_H
#define HP_CMD_BATCH_UNIT_H

#include "cmd/batch/registry.h"
#include "codecs/frames.h"
#include "codecs/tar/tar.h"
#include "pipeline/work_queue.h"

typedef struct cli_unit {
    /* The source sets these. */
    enum {
        CLI_UNIT_PICTURE,   /* a file, an image in an archive, or a frame */
        CLI_UNIT_OTHER,     /* a member or a file that is only passed on to an archive */
        CLI_UNIT_CONTAINER, /* an archive or a file of frames, which comes after its parts */
    } kind;
    cli_batch *batch;
    const cli_input *input;      /* NULL for a member that is passed on */
    struct cli_unit *container;  /* NULL unless it is a part */
    int64_t number;              /* how many pictures come before it, or a container has */
    const hp_tar_functions *tar; /* if it has a member, or is an archive */
    hp_tar_member member;
    uint8_t *frame;    /* owns the bytes of one */
    hp_frames *frames; /* of a container */
    bool replaced;     /* the result is to take the place of the input, or of its container */
    double progress;   /* through the container, from 0 to 1 */

    /* These last while a thread works on it. */
    hp_worker *worker; /* NULL outside the work queue */
    hp_recipe *recipe; /* a copy of the batch's */
    hp_job *job;
    bool opened, planned;
    const hp_codec *input_format; /* once the job is open */
    hp_type stored;               /* the type of the output, once the job is planned */
    hp_watcher watcher;

    /* What has become of it. */
    cli_outcome outcome;
    hp_error error;
    cli_stamp stamp;     /* of its file before that was read, under --manifest or --skip-existing */
    const char *output;  /* its path, once that is known */
    cli_output *outputs; /* the files that are its own */
    int64_t output_count;
    cli_joint *joint;    /* or the output that it shares with others */
    cli_record *records; /* for the manifest. If a picture has none, its outcome makes one. */
    int64_t record_count;
    hp_buffer bytes;        /* a file that must wait for its turn */
    const hp_codec *format; /* of that file */
    void *kept;             /* the sink's own, for its `end_in_order` */
    cli_share share;
    hp_arena arena; /* owns all of the above that has no other owner */
} cli_unit;

/* Returns a unit for `input`, which is a part of `container` unless that is NULL. */
cli_unit *cli_unit_new(cli_batch *batch, const cli_input *input, cli_unit *container);
void cli_unit_free(cli_unit *unit);

/* Calls `work` with the unit and `context`, and gives the unit a job for that long. If that fails,
 * so does the unit. */
bool cli_unit_with_job(cli_unit *unit, bool (*work)(cli_unit *unit, void *context), void *context);

/* Opens the job on the input, unless it is open. For a picture under --min-size it returns false
 * with the outcome CLI_TOO_SMALL. */
bool cli_unit_open(cli_unit *unit);

/* Whether --min-size could leave the picture out, and its header can be read more than once. */
bool cli_unit_may_be_too_small(const cli_unit *unit);

/* Opens the job and plans it, unless it is planned. `format` is that of the output, or under
 * --split of each item's. NULL stands for the one that the destination gives this input. */
bool cli_unit_plan(cli_unit *unit, const hp_codec *format);

/* Runs `job`, which is the unit's or that of its item, and writes its file. */
bool cli_unit_write(const cli_unit *unit, hp_job *job, hp_output *output);

/* Plans and runs the job, and leaves its file in `bytes` and `format`. */
bool cli_unit_encode(cli_unit *unit);

/* Returns the record of `input`, which is the unit's or one of its items, once `job` has made the
 * `output`. Thread-safe. */
cli_record cli_unit_record(const cli_unit *unit, const cli_input *input, const char *output,
                           const hp_job *job);

/* Gives the unit room for `count` records, in place of any that it has. */
cli_record *cli_unit_new_records(cli_unit *unit, int64_t count);

/* Makes the unit a failure. It keeps a copy of `error`, which may be its own. Returns false. */
bool cli_unit_fail(cli_unit *unit, const hp_error *error);

#endif
