/* Turns inputs into one sequence of units: a unit for each file, and for a container one for each
 * part and then its own. A source is for one thread at a time. */
#ifndef HP_CMD_BATCH_SOURCE_H
#define HP_CMD_BATCH_SOURCE_H

#include "cmd/batch/unit.h"

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    cli_batch *batch;
    const cli_input *const *inputs;
    int64_t count;
    /* Optional. They return whether to read a container at all, and whether to read on. */
    bool (*enter)(cli_unit *container);
    bool (*wanted)(const cli_unit *container);

    int64_t index, pictures;
    cli_unit *container; /* the one being read */
    bool reading;
    hp_input archive;
    hp_tar_reader *reader;
    cli_table names; /* how often each has come in that archive */
} cli_source;

/* Returns the next unit, or NULL after the last. It may wait for a pipe. The caller frees the unit,
 * and a container's only after its parts. */
cli_unit *cli_source_next(cli_source *self);

/* Ends a source that has not reached its end. */
void cli_source_abandon(cli_source *self);

#endif
