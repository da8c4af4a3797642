/* Finds two inputs that would write the same file, or match the same line of --check. */
#ifndef HP_CMD_BATCH_COLLISIONS_H
#define HP_CMD_BATCH_COLLISIONS_H

#include "cmd/batch/state.h"

/* Exits with a usage error if the batch has such a pair, even in different shards. */
void cli_batch_check_collisions(const cli_batch *batch);

#endif
