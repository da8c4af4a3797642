/* A hash table from names and files to numbers or pointers. It keeps only a hash of each key, of
 * 128 bits, so an entry is small and two are never confused. It is not thread-safe. */
#ifndef HP_CMD_TABLE_H
#define HP_CMD_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

typedef struct {
    uint64_t low, high;
} cli_key;

/* Return the key of some bytes, of a text, and of a file's identity, whatever it is called. */
cli_key cli_key_of(const void *bytes, size_t count);
cli_key cli_key_of_text(const char *text);
cli_key cli_key_of_file(const struct stat *status);

/* Returns the key of the pair, in that order. */
cli_key cli_key_join(cli_key first, cli_key second);

/* A key of zeros stands for nothing, and is the same as no other. */
static inline bool cli_is_key(cli_key key)
{
    return key.low || key.high;
}

static inline bool cli_same_key(cli_key a, cli_key b)
{
    return a.low == b.low && a.high == b.high && cli_is_key(a);
}

/* Start it zeroed. */
typedef struct {
    struct cli_table_slot *slots;
    int64_t count, room;
} cli_table;

/* Returns the number that `key` has, or 0. */
intptr_t cli_table_get(const cli_table *table, cli_key key);

/* Gives `key` the `number`, which is not 0. Returns the one that it had before, or 0. */
intptr_t cli_table_set(cli_table *table, cli_key key, intptr_t number);

/* Leaves the table empty. */
void cli_table_free(cli_table *table);

#endif
