/* What a later run knows a file by, to see that it has not changed. All of this is thread-safe. */
#ifndef HP_CMD_FILES_FINGERPRINT_H
#define HP_CMD_FILES_FINGERPRINT_H

#include "cmd/files/identity.h"

/* The size of a regular file and the time of its last change. Zeroed, both are unknown. */
typedef struct {
    bool known;
    int64_t bytes;
    struct timespec time;
} cli_stamp;

/* Returns the stamp of the input at `path`, which may be "-" or NULL. */
cli_stamp cli_stamp_of(const char *path);

/* Zeroed, it stands for no file. */
typedef struct {
    int64_t bytes;
    cli_key hash; /* XXH3-128 */
} cli_fingerprint;

/* Each sets `fingerprint` from the whole of a regular file, open as `fd` or named by `path`, and
 * returns false with errno set if it cannot read it. They do not move `fd`. */
bool cli_fingerprint_of_descriptor(int fd, cli_fingerprint *fingerprint);
bool cli_fingerprint_of_path(const char *path, cli_fingerprint *fingerprint);

#endif
