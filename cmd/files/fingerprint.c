#include "cmd/files/fingerprint.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

cli_hash cli_hash_of(cli_key key)
{
    cli_hash hash;
    snprintf(hash.text, sizeof hash.text, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
    return hash;
}

bool cli_hash_matches(const cli_hash *a, const cli_hash *b)
{
    return *a->text && strcmp(a->text, b->text) == 0;
}

bool cli_fingerprint_of_descriptor(int fd, cli_fingerprint *fingerprint)
{
    *fingerprint = (cli_fingerprint){0};
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        return false;
    XXH3_128bits_reset(state);
    char block[64 << 10];
    int64_t bytes = 0;
    ssize_t got;
    for (; (got = pread(fd, block, sizeof block, bytes)) > 0; bytes += got)
        XXH3_128bits_update(state, block, got);
    int cause = errno;
    XXH128_hash_t hash = XXH3_128bits_digest(state);
    XXH3_freeState(state);
    errno = cause;
    if (got < 0)
        return false;
    *fingerprint = (cli_fingerprint){bytes, cli_hash_of((cli_key){hash.low64, hash.high64})};
    return true;
}

bool cli_fingerprint_of_path(const char *path, cli_fingerprint *fingerprint)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool ok = cli_fingerprint_of_descriptor(fd, fingerprint);
    int cause = errno;
    close(fd);
    errno = cause;
    return ok;
}
