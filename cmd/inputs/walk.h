/* Finds the files in directories. For the main thread. */
#ifndef HP_CMD_INPUTS_WALK_H
#define HP_CMD_INPUTS_WALK_H

#include "cmd/inputs/list.h"

/* Appends the files in the directory `path`, whatever they hold, in byte order of their names and
 * as the command's `shared` options ask. With `lead`, each name starts with the directory's own.
 * What cannot be read gets a message, and counts among the list's failures. */
void cli_inputs_walk(cli_inputs *inputs, const hp_arg *shared, const char *path, bool lead);

#endif
