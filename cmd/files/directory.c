#include "cmd/files/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/path.h"

void cli_directory_sync(const char *path)
{
    char directory[PATH_MAX];
    if (!realpath(path, directory))
        return;
    directory[hp_path_name(directory) - directory] = '\0';
    int fd = open(directory, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

bool cli_make_directories(const char *path, hp_error *error)
{
    char directory[PATH_MAX];
    snprintf(directory, sizeof directory, "%s", path);
    for (char *slash = directory; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(directory, 0777) != 0 && errno != EEXIST)
            return hp_fail_at(error, path, "cannot create its directory: %s", strerror(errno));
        *slash = '/';
    }
    return true;
}
