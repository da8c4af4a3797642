#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/path.h"
#include "core/sizes.h"
#include "io/descriptor.h"
#include "io/permissions.h"

static bool fail_to_write(const hp_output *output, hp_error *error)
{
    const char *remedy = errno == ENOSPC || errno == EDQUOT
                             ? "; free some space, or write elsewhere"
                         : errno == ENOENT ? "; create its directory first"
                         : errno == EPIPE  ? "; the reader stopped early"
                                           : "";
    return hp_fail_at(error, output->name, "cannot write it: %s%s", strerror(errno), remedy);
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool look_up(const char *path, int standard, struct stat *status)
{
    return (strcmp(path, "-") == 0 ? fstat(standard, status) : stat(path, status)) == 0;
}

bool hp_output_replaces(const char *output, const char *input)
{
    struct stat written, read;
    return look_up(output, STDOUT_FILENO, &written) && S_ISREG(written.st_mode) &&
           look_up(input, STDIN_FILENO, &read) && same_file(&written, &read);
}

/* Follows symbolic links at the end of `path`, dangling ones too, as opening it would. */
static const char *behind_links(const char *path, hp_arena *arena, hp_error *error)
{
    char link[PATH_MAX];
    for (ssize_t length; path && (length = readlink(path, link, sizeof link)) > 0;) {
        int directory = link[0] == '/' ? 0 : (int)(hp_path_name(path) - path);
        path = hp_arena_print(arena, error, "%.*s%.*s", directory, path, (int)length, link);
    }
    return path;
}

/* Finds the directory that an output would appear in, and returns its name there; else NULL. */
static const char *find_place(const char *path, struct stat *directory, hp_arena *arena)
{
    hp_error unused;
    /* This also rules out a loop of links. */
    if (stat(path, directory) == 0 || errno != ENOENT ||
        !(path = behind_links(path, arena, &unused)))
        return NULL;
    const char *name = hp_path_name(path);
    const char *parent = hp_arena_print(arena, &unused, "%.*s.", (int)(name - path), path);
    return parent && stat(parent, directory) == 0 ? name : NULL;
}

bool hp_output_collides(const char *first, const char *second)
{
    hp_arena arena = {0};
    struct stat directories[2];
    const char *names[2] = {find_place(first, &directories[0], &arena),
                            find_place(second, &directories[1], &arena)};
    bool same = names[0] && names[1] && strcmp(names[0], names[1]) == 0 &&
                same_file(&directories[0], &directories[1]);
    hp_arena_free(&arena);
    return same || hp_output_replaces(first, second);
}

static bool open_regular(hp_output *output, const struct stat *existing, hp_arena *arena,
                         hp_error *error)
{
    /* Renaming would get around a file's own protection. */
    if (existing && access(output->name, W_OK) != 0)
        return fail_to_write(output, error);
    output->target = behind_links(output->name, arena, error);
    const char *path = output->target ? hp_temporary_name(output->target, arena, error) : NULL;
    if (!path)
        return false;
    /* A replacement is private until it has the old file's permissions. */
    bool in_the_way;
    if (!hp_temporary_create(&output->temporary, path, existing ? 0600 : 0666, &in_the_way)) {
        if (in_the_way)
            return hp_fail_at(error, output->name,
                              "another run's temporary file, %.300s, is in the way: %s; remove it "
                              "once that run has ended",
                              path, strerror(errno));
        return existing && errno == EACCES
                   ? hp_fail_at(error, output->name,
                                "cannot replace it, since its directory is not writable; "
                                "write elsewhere, or redirect -o - into it")
                   : fail_to_write(output, error);
    }
    output->fd = output->temporary.fd;
    if (!existing || hp_permissions_copy(output->target, existing, output->fd))
        return true;
    hp_error_set(error, output->name,
                 "cannot give its ACL and extended attributes to the new file: %s; remove it "
                 "first, or write elsewhere",
                 strerror(errno));
    hp_output_close(output);
    return false;
}

bool hp_output_open(hp_output *output, const char *path, hp_arena *arena, hp_error *error)
{
    bool dash = strcmp(path, "-") == 0;
    *output = (hp_output){.name = dash ? "standard output" : path, .fd = -1};
    struct stat status, standard;
    bool exists = look_up(path, STDOUT_FILENO, &status);
    if (!exists && errno != ENOENT)
        return fail_to_write(output, error);
    /* /dev/stdout may lead to a regular file, which the shell holds open and may append to. */
    bool to_standard =
        exists && fstat(STDOUT_FILENO, &standard) == 0 && same_file(&status, &standard);
    /* /dev/fd/N may lead to one that has no name to rename to. */
    if (!to_standard && (!exists || (S_ISREG(status.st_mode) && status.st_nlink > 0)))
        return open_regular(output, exists ? &status : NULL, arena, error);

    output->fd =
        to_standard ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NOCTTY);
    if (output->fd < 0)
        return fail_to_write(output, error);
    if (!isatty(output->fd))
        return true;
    hp_output_close(output);
    return hp_fail_at(
        error, output->name,
        "binary output to a terminal is refused; redirect it, or name a file with -o");
}

const char *hp_output_scratch_directory(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : P_tmpdir;
}

bool hp_output_open_scratch(hp_output *output, hp_error *error)
{
    const char *directory = hp_output_scratch_directory();
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/halfpix-XXXXXX", directory);
    *output = (hp_output){.name = directory, .fd = mkostemp(path, O_CLOEXEC), .scratch = true};
    if (output->fd < 0)
        return hp_fail_at(error, directory,
                          "cannot make a temporary file there: %s; set TMPDIR to another directory",
                          strerror(errno));
    unlink(path);
    return true;
}

bool hp_output_write_at(const hp_output *output, int64_t offset, const void *data, int64_t bytes,
                        hp_error *error)
{
    if (!output->target && !output->scratch)
        return hp_descriptor_write(output->fd, data, bytes) || fail_to_write(output, error);
    for (int64_t done = 0; done < bytes;) {
        ssize_t wrote = pwrite(output->fd, (const char *)data + done, bytes - done, offset + done);
        if (wrote < 0)
            return fail_to_write(output, error);
        done += wrote;
    }
    return true;
}

bool hp_output_write(hp_output *output, const void *data, int64_t bytes, hp_error *error)
{
    output->position += bytes;
    return hp_output_write_at(output, output->position - bytes, data, bytes, error);
}

static bool fail_to_read_back(const hp_output *output, hp_error *error)
{
    return hp_fail_at(error, output->name, "cannot read back what was written: %s",
                      strerror(errno));
}

bool hp_output_copy(hp_output *output, const hp_output *from, int64_t offset, int64_t bytes,
                    hp_error *error)
{
    if (output == from && output->position == offset) {
        output->position += bytes;
        return true;
    }
    char piece[64 << 10];
    for (int64_t end = offset + bytes; offset < end;) {
        ssize_t got = pread(from->fd, piece, hp_min(sizeof piece, end - offset), offset);
        if (got == 0)
            errno = ENODATA;
        if (got <= 0)
            return fail_to_read_back(from, error);
        if (!hp_output_write(output, piece, got, error))
            return false;
        offset += got;
    }
    return true;
}

bool hp_output_truncate(const hp_output *output, hp_error *error)
{
    return !output->target || ftruncate(output->fd, output->position) == 0 ||
           fail_to_write(output, error);
}

bool hp_output_fingerprint(const hp_output *output, hp_fingerprint *fingerprint, hp_error *error)
{
    return !output->target || hp_fingerprint_of_descriptor(output->fd, fingerprint) ||
           fail_to_read_back(output, error);
}

bool hp_output_sync(const hp_output *output, hp_error *error)
{
    return !output->target || fsync(output->fd) == 0 || fail_to_write(output, error);
}

bool hp_output_commit(hp_output *output, hp_error *error)
{
    int fd = output->fd;
    output->fd = -1;
    bool done =
        output->target ? hp_temporary_rename(&output->temporary, output->target) : close(fd) == 0;
    return done || fail_to_write(output, error);
}

void hp_output_close(hp_output *output)
{
    if (output->target)
        hp_temporary_remove(&output->temporary);
    else if (output->fd >= 0)
        close(output->fd);
    output->fd = -1;
}

void hp_output_sync_name(const char *path)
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

bool hp_output_make_directories(const char *path, hp_error *error)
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
