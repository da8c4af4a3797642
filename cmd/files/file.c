#include "cmd/files/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/files/permissions.h"
#include "cmd/term/messages.h"
#include "core/path.h"

static bool open_regular(cli_file *file, const struct stat *existing, hp_error *error)
{
    hp_output *output = &file->output;
    /* Renaming would get around a file's own protection. */
    if (existing && access(output->name, W_OK) != 0)
        return hp_output_fail_to_write(output, error);
    file->final_path = cli_follow_links(output->name, &file->arena);
    const char *path = cli_temporary_name(file->final_path, &file->arena);
    /* A replacement is private until it has the old file's permissions. */
    bool in_the_way;
    if (!cli_temporary_create(&file->temporary, path, existing ? 0600 : 0666, &in_the_way)) {
        if (in_the_way)
            return hp_fail_at(error, output->name,
                              "another run's temporary file, %.300s, is in the way: %s; remove it "
                              "once that run has ended",
                              path, strerror(errno));
        return existing && errno == EACCES
                   ? hp_fail_at(error, output->name,
                                "cannot replace it, since its directory is not writable; "
                                "write elsewhere, or redirect -o - into it")
                   : hp_output_fail_to_write(output, error);
    }
    *output = hp_output_to_file(file->temporary.fd, output->name);
    return !existing || cli_permissions_copy(file->final_path, existing, output->fd) ||
           hp_fail_at(error, output->name,
                      "cannot give its ACL and extended attributes to the new file: %s; remove it "
                      "first, or write elsewhere",
                      strerror(errno));
}

bool cli_make_directories(const char *path, hp_error *error)
{
    /* Most files go where the thread's last one went, which saves a system call for each slash. */
    static _Thread_local char last[256];
    char directory[PATH_MAX];
    snprintf(directory, sizeof directory, "%.*s", (int)(hp_path_name(path) - path), path);
    if (strcmp(directory, last) == 0)
        return true;
    for (char *slash = directory; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(directory, 0777) != 0 && errno != EEXIST)
            return hp_fail_at(error, path, "cannot create its directory: %s", strerror(errno));
        *slash = '/';
    }
    if (strlen(directory) < sizeof last)
        stpcpy(last, directory);
    return true;
}

bool cli_file_open(cli_file *file, const char *path, hp_error *error)
{
    *file = (cli_file){.output = hp_output_to_stream(-1, cli_output_name(path))};
    hp_output *output = &file->output;
    /* /dev/stdout may lead to a regular file, which the shell holds open and may append to. */
    bool to_standard = cli_is_standard_output(path);
    struct stat status;
    bool exists = to_standard || stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        return hp_output_fail_to_write(output, error);
    /* /dev/fd/N may lead to one that has no name to rename to. */
    if (!to_standard && (!exists || (S_ISREG(status.st_mode) && status.st_nlink > 0)))
        return file->open = open_regular(file, exists ? &status : NULL, error);

    output->fd =
        to_standard ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NOCTTY);
    if (output->fd < 0)
        return hp_output_fail_to_write(output, error);
    file->open = true;
    if (!isatty(output->fd))
        return true;
    cli_file_close(file);
    return hp_fail_at(
        error, output->name,
        "binary output to a terminal is refused; redirect it, or name a file with -o");
}

const char *cli_scratch_directory(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : P_tmpdir;
}

bool cli_file_open_scratch(cli_file *file, hp_error *error)
{
    const char *directory = cli_scratch_directory();
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/halfpix-XXXXXX", directory);
    int fd = mkostemp(path, O_CLOEXEC);
    *file = (cli_file){.output = hp_output_to_file(fd, directory), .open = fd >= 0};
    if (!file->open)
        return hp_fail_at(error, directory,
                          "cannot make a temporary file there: %s; set TMPDIR to another directory",
                          strerror(errno));
    unlink(path);
    return true;
}

bool cli_file_sync(const cli_file *file, hp_error *error)
{
    return !file->final_path || fsync(file->output.fd) == 0 ||
           hp_output_fail_to_write(&file->output, error);
}

bool cli_file_commit(cli_file *file, hp_error *error)
{
    file->open = false;
    bool done = file->final_path ? cli_temporary_finish(&file->temporary, file->final_path)
                                 : close(file->output.fd) == 0;
    return done || hp_output_fail_to_write(&file->output, error);
}

void cli_file_close(cli_file *file)
{
    if (file->temporary.path)
        cli_temporary_finish(&file->temporary, NULL);
    else if (file->open)
        close(file->output.fd);
    file->open = false;
    hp_arena_free(&file->arena);
}
