#include "cmd/files/fingerprint.h"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include "cmd/memory.h"

cli_stamp cli_stamp_of(const char *path)
{
    struct stat status;
    bool known = cli_is_regular(path, STDIN_FILENO, &status);
    return known ? (cli_stamp){true, status.st_size, status.st_mtim} : (cli_stamp){0};
}

bool cli_fingerprint_of_descriptor(int fd, cli_fingerprint *fingerprint)
{
    XXH3_state_t *state = cli_need(XXH3_createState());
    XXH3_128bits_reset(state);
    char block[64 << 10];
    int64_t bytes = 0;
    ssize_t got;
    for (; (got = pread(fd, block, sizeof block, bytes)) > 0; bytes += got)
        XXH3_128bits_update(state, block, got);
    XXH128_hash_t hash = XXH3_128bits_digest(state);
    XXH3_freeState(state);
    *fingerprint = got ? (cli_fingerprint){0} : (cli_fingerprint){bytes, {hash.low64, hash.high64}};
    return got == 0;
}

bool cli_fingerprint_of_path(const char *path, cli_fingerprint *fingerprint)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = fd >= 0 && cli_fingerprint_of_descriptor(fd, fingerprint);
    if (fd >= 0)
        close(fd);
    return ok;
}
