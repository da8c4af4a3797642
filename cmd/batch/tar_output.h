/* The tar archive that results from one: its members in their order, without the samples in which
 * an image has failed. A sample is the members that share a name up to its first dot, as in
 * WebDataset. One thread at a time may call these. A function that fails returns false with `error`
 * set. */
#ifndef HP_CMD_BATCH_TAR_OUTPUT_H
#define HP_CMD_BATCH_TAR_OUTPUT_H

#include <stdio.h>

#include "cmd/batch/unit.h"

/* Zeroed, it is closed. It must not move while it is open. */
typedef struct {
    cli_batch *batch;
    const hp_tar_functions *tar;
    hp_tar_writer *writer;
    hp_output *output;
    int64_t images, written, failures; /* counts of images */
    void *failed_samples;              /* a search tree of their names */

    /* The latest sample, which is held back in case it fails. */
    char *sample;
    void *members; /* a search tree of their names */
    hp_buffer held;
    hp_output holder;
    int64_t sample_start;       /* in the output */
    int64_t sample_first_image; /* counted as in `images` */

    /* The images' lines wait in a scratch file, since they are to have the archive's hash. */
    FILE *lines;
    hp_range *taken_back; /* of those lines, the ones whose samples failed afterwards */
    int64_t taken_back_count, taken_back_room;
} cli_tar_output;

/* Starts an archive in `output`, for `batch`. Close it whether or not this succeeds. */
bool cli_tar_output_open(cli_tar_output *self, const hp_tar_functions *tar, cli_batch *batch,
                         hp_output *output, hp_error *error);

/* Adds the member of a `unit` that has been worked on, and takes over its result's line. */
bool cli_tar_output_add(cli_tar_output *self, cli_unit *unit, hp_error *error);

/* Writes all that is held, and the archive's end. */
bool cli_tar_output_finish(cli_tar_output *self, hp_error *error);

/* Gives the batch's manifest, if there is one, the lines with the archive's `fingerprint`. */
bool cli_tar_output_record(cli_tar_output *self, const cli_fingerprint *fingerprint,
                           hp_error *error);

void cli_tar_output_close(cli_tar_output *self);

#endif
