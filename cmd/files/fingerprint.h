/* The size and hash of a file's bytes, by which a later run knows it to be the same file. */
#ifndef HP_CMD_FILES_FINGERPRINT_H
#define HP_CMD_FILES_FINGERPRINT_H

#include <stdbool.h>

#include "cmd/table.h"

enum { CLI_HASH_DIGITS = 32 };

/* In lower-case hexadecimal. An empty one stands for none. */
typedef struct {
    char text[CLI_HASH_DIGITS + 1];
} cli_hash;

cli_hash cli_hash_of(cli_key key);

/* Whether the two hashes are equal. An empty one matches nothing. */
bool cli_hash_matches(const cli_hash *a, const cli_hash *b);

/* Zeroed, it stands for no file. */
typedef struct {
    int64_t bytes;
    cli_hash hash; /* XXH3-128 */
} cli_fingerprint;

/* Each sets `fingerprint` from the whole of a regular file, open as `fd` or named by `path`, and
 * returns false with errno set if it cannot read it. They are thread-safe, and do not move `fd`. */
bool cli_fingerprint_of_descriptor(int fd, cli_fingerprint *fingerprint);
bool cli_fingerprint_of_path(const char *path, cli_fingerprint *fingerprint);

#endif
