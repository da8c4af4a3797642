/* The hash by which a resumed run knows whether an earlier one had the same command. */
#ifndef HP_CMD_BATCH_RECIPE_KEY_H
#define HP_CMD_BATCH_RECIPE_KEY_H

#include "cmd/args/options.h"
#include "cmd/table.h"

/* Returns the key of all in `command` that decides a result: the steps, their options and the
 * samples of their side inputs, which `recipe` has loaded, and the options for loading and storing.
 * The order of options does not count. */
cli_key cli_recipe_key(const hp_command *command, const hp_recipe *recipe);

#endif
