/* The hash by which a resumed run knows whether an earlier one had the same command. */
#ifndef HP_CMD_BATCH_RECIPE_KEY_H
#define HP_CMD_BATCH_RECIPE_KEY_H

#include "cmd/batch/batch.h"

/* Returns the key of all in the batch's command that decides a result: the steps, their options and
 * the samples of their loaded side inputs, and the options for loading and storing. The order of
 * options does not count. */
cli_key cli_recipe_key(const cli_batch *batch);

#endif
