/* A container is a tar archive, or an input under --frames. Its parts are read on one thread at a
 * time, worked on by many, and then ended in order on one at a time. */
#ifndef HP_CMD_BATCH_CONTAINER_H
#define HP_CMD_BATCH_CONTAINER_H

#include "cmd/batch/attempt.h"
#include "cmd/batch/tar_output.h"
#include "cmd/batch/unit.h"
#include "codecs/frames.h"

struct cli_container {
    cli_attempt attempt;   /* at the whole; it has the output's name, and the error of reading */
    cli_result result;     /* of that attempt */
    atomic_bool abandoned; /* its output has failed, so no more is read */

    /* For reading. */
    cli_outcome outcome;
    bool reading;
    int64_t images;
    const hp_tar_functions *tar; /* NULL for frames */
    hp_input input;
    hp_tar_reader *reader;
    hp_frames frames;

    /* For ending. */
    cli_file file;
    cli_tar_output archive;
    hp_error output_error; /* once it is abandoned */
};

/* Starts on `input`, which is a container. */
cli_container *cli_container_open(cli_batch *batch, const cli_input *input);

/* Makes `unit` the container's next part, or its end. It may wait for a pipe. */
void cli_container_read(cli_container *self, cli_unit *unit);

/* Takes each part's `unit` in order, and puts its result into the container's output, if there is
 * one. It may take the result's lines, to record them once that output is in place. */
void cli_container_end_part(cli_container *self, cli_unit *unit);

/* Takes the `unit` that ends the container: puts its output in place, leaves the result of the
 * whole in the unit, and frees the container. */
void cli_container_end(cli_container *self, cli_unit *unit);

#endif
