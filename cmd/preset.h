/* Presets: named chains. */
#ifndef HP_CMD_PRESET_H
#define HP_CMD_PRESET_H

#include "cmd/args/cli.h"

/* Replaces each preset by its steps, and adds its common options where the user gave none.
 * False if the command was `preset --list`, which this has then printed. */
bool cli_expand_presets(cli_command *command);

#endif
