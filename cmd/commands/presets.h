/* What the preset step prints. Each function returns the exit status. */
#ifndef HP_CMD_COMMANDS_PRESETS_H
#define HP_CMD_COMMANDS_PRESETS_H

#include "options/command.h"

/* For `preset --list`. */
int cli_list_presets(const hp_command *command);

/* For `preset --print`: prints a command whose presets are expanded, for a shell to read. */
int cli_print_chain(const hp_command *command);

#endif
