/* Gathers the files that a command names: by themselves, by directory, or in a list. */
#ifndef HP_CMD_BATCH_INPUTS_H
#define HP_CMD_BATCH_INPUTS_H

#include "cmd/batch/input_list.h"

/* Adds the command's arguments, then its list. False, having said why, if that cannot be read. */
bool cli_inputs_gather(cli_inputs *inputs, const hp_command *command);

#endif
