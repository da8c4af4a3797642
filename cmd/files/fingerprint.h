/* The size and hash of a file's bytes, by which a later run knows it to be the same file. */
#ifndef HP_CMD_FILES_FINGERPRINT_H
#define HP_CMD_FILES_FINGERPRINT_H

#include <stdbool.h>
#include <stdint.h>

enum { CLI_FINGERPRINT_DIGITS = 32 };

/* Zeroed, it stands for no file. */
typedef struct {
    int64_t bytes;
    char hash[CLI_FINGERPRINT_DIGITS + 1]; /* XXH3-128, in lower-case hexadecimal */
} cli_fingerprint;

/* Each sets `fingerprint` from the whole of a regular file, open as `fd` or named by `path`, and
 * returns false with errno set if it cannot read it. They are thread-safe, and do not move `fd`. */
bool cli_fingerprint_of_descriptor(int fd, cli_fingerprint *fingerprint);
bool cli_fingerprint_of_path(const char *path, cli_fingerprint *fingerprint);

#endif
