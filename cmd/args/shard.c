#include "cmd/args/shard.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "options/values.h"

cli_shard cli_shard_of(const hp_arg *arg)
{
    if (!arg->text)
        return (cli_shard){0, 1};
    char index[10], count[10], rest;
    if (sscanf(arg->text, "%9[0-9]/%9[0-9]%c", index, count, &rest) != 2)
        hp_arg_refuse(arg, "expected I/N, such as 0/4");
    cli_shard shard = {strtol(index, NULL, 10), strtol(count, NULL, 10)};
    if (shard.index >= shard.count)
        hp_arg_refuse(arg, "I must be under N, since parts count from 0");
    return shard;
}

/* Runs on different machines and releases must agree, so this can never change. */
bool cli_shard_has(cli_shard shard, const char *name)
{
    return shard.count == 1 ||
           XXH3_64bits(name, strlen(name)) % (uint64_t)shard.count == (uint64_t)shard.index;
}
