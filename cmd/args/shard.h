/* --shard: a split of the inputs by their names alone, so that runs need not talk to each other. */
#ifndef HP_CMD_ARGS_SHARD_H
#define HP_CMD_ARGS_SHARD_H

#include "options/option.h"

typedef struct {
    int64_t index, count;
} cli_shard;

/* Part 0 of 1 if the option was not given. */
cli_shard cli_shard_of(const hp_arg *arg);

bool cli_shard_has(cli_shard shard, const char *name);

#endif
