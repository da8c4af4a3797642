/* Finding the inputs in a directory. */
#ifndef HP_CMD_BATCH_WALK_H
#define HP_CMD_BATCH_WALK_H

#include "cmd/batch/input_list.h"

typedef struct {
    cli_inputs *inputs;
    const hp_arg *shared;
    cli_identity output, manifest; /* which are passed over; zero if they do not exist yet */
    int64_t others;                /* files that are no inputs */
    const char *first_other;
    const char *extensions[12]; /* of the others, as far as there is room */
    int extension_count;
} cli_walk;

cli_walk cli_walk_start(cli_inputs *inputs, const hp_arg *shared);

/* Adds the files in byte order of their names, which with `lead` start with the directory's. */
void cli_walk_directory(cli_walk *walk, const char *path, bool lead);

/* Gives the one warning about all other files. */
void cli_walk_finish(cli_walk *walk);

#endif
