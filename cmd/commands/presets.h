/* The options of the preset step that only the program has. */
#ifndef HP_CMD_COMMANDS_PRESETS_H
#define HP_CMD_COMMANDS_PRESETS_H

#include "models/model.h"
#include "pipeline/recipe.h"

/* For `preset --list`. Returns the exit status, as the next does. */
int cli_list_presets(const hp_command *command);

/* For `preset --print`: prints a command whose presets are expanded, for a shell to read. A model
 * whose steps depend on the size of the command's input has a line for each piece. */
int cli_print_chain(const hp_command *command);

/* For `preset --all-tensors`: checks the command, makes its output safetensors, and returns its
 * model. */
const hp_model *cli_model_of_all_tensors(hp_command *command, hp_recipe *recipe);

#endif
