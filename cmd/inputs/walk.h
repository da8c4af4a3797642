/* Finds the inputs in directories. For the main thread. */
#ifndef HP_CMD_INPUTS_WALK_H
#define HP_CMD_INPUTS_WALK_H

#include "cmd/inputs/list.h"
#include "cmd/table.h"

typedef struct {
    cli_inputs *inputs;
    const hp_arg *shared;
    bool takes_others;        /* files that are no inputs go on the list too */
    cli_key output, manifest; /* which are passed over; zero if they do not exist yet */
    int64_t others;           /* how many files were no inputs */
    const char *first_other;
    const char *extensions[12]; /* of the others, as far as there is room */
    int extension_count;
} cli_walk;

/* Returns a walk that appends to `inputs`, as the command's `shared` options ask. */
cli_walk cli_walk_start(cli_inputs *inputs, const hp_arg *shared);

/* Appends the inputs in the directory `path`, in byte order of their names. With `lead`, each name
 * starts with the directory's own. What cannot be read gets a message, and counts among the list's
 * failures. */
void cli_walk_directory(cli_walk *walk, const char *path, bool lead);

/* Counts the file at `path` as one that is left out. */
void cli_walk_leave_out(cli_walk *walk, const char *path);

/* Prints one warning for all the files that were no inputs, if there were any. */
void cli_walk_finish(cli_walk *walk);

#endif
