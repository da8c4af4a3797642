/* Gathers the files that a command names: by themselves, by directory, or with --files-from. */
#ifndef HP_CMD_INPUTS_GATHER_H
#define HP_CMD_INPUTS_GATHER_H

#include "cmd/inputs/list.h"

/* Appends to `inputs` what the arguments of `command` name, and then the files in its list. If that
 * list cannot be read, it prints why and returns false. `as_samples` is for a tar output: see
 * `goes_along`. For the main thread. */
bool cli_inputs_gather(cli_inputs *inputs, const hp_command *command, bool as_samples);

#endif
