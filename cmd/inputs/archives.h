/* Tells which inputs are tar archives. For the main thread. */
#ifndef HP_CMD_INPUTS_ARCHIVES_H
#define HP_CMD_INPUTS_ARCHIVES_H

#include "cmd/inputs/list.h"

/* Returns the input for `path`, as yet without a name, with `tar` set if it is one. A regular file
 * is known by its content, unless it is named like an image. Anything else is left unopened, and
 * goes by its name. */
cli_input cli_input_at(const char *path);

/* If the only input is a pipe whose name tells nothing, waits for its start and goes by that.
 * Several pipes are left alone, since their writer may fill one before it opens the next. */
void cli_inputs_look_into_pipe(cli_inputs *inputs);

#endif
