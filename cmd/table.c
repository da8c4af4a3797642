#include "cmd/table.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "cmd/memory.h"

typedef struct cli_table_slot {
    cli_key key;
    intptr_t number; /* 0 if the slot is free */
} slot;

cli_key cli_key_of(const void *bytes, size_t count)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, count);
    return (cli_key){hash.low64, hash.high64};
}

cli_key cli_key_of_text(const char *text)
{
    return cli_key_of(text, strlen(text));
}

cli_key cli_key_of_file(const struct stat *status)
{
    const uint64_t identity[] = {status->st_dev, status->st_ino};
    return cli_key_of(identity, sizeof identity);
}

cli_key cli_key_join(cli_key first, cli_key second)
{
    const cli_key pair[] = {first, second};
    return cli_key_of(pair, sizeof pair);
}

/* The slot that has the key, or else the free one that would get it. */
static slot *find(const cli_table *table, cli_key key)
{
    for (uint64_t at = key.low;; at++) {
        slot *found = &table->slots[at & (uint64_t)(table->room - 1)];
        if (!found->number || cli_same_key(found->key, key))
            return found;
    }
}

intptr_t cli_table_get(const cli_table *table, cli_key key)
{
    return table->room ? find(table, key)->number : 0;
}

intptr_t cli_table_set(cli_table *table, cli_key key, intptr_t number)
{
    if (4 * table->count >= 3 * table->room) {
        cli_table old = *table;
        table->room = old.room ? 2 * old.room : 16;
        table->slots = cli_need(calloc(table->room, sizeof(slot)));
        for (int64_t i = 0; i < old.room; i++)
            if (old.slots[i].number)
                *find(table, old.slots[i].key) = old.slots[i];
        free(old.slots);
    }
    slot *found = find(table, key);
    intptr_t before = found->number;
    *found = (slot){key, number};
    table->count += !before;
    return before;
}

void cli_table_free(cli_table *table)
{
    free(table->slots);
    *table = (cli_table){0};
}
