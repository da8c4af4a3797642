#include "cmd/files/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/files/permissions.h"
#include "cmd/files/same_file.h"

static bool open_regular(cli_file *file, const struct stat *existing, hp_arena *arena,
                         hp_error *error)
{
    hp_output *output = &file->output;
    /* Renaming would get around a file's own protection. */
    if (existing && access(output->name, W_OK) != 0)
        return hp_output_fail_to_write(output, error);
    file->final_path = cli_follow_links(output->name, arena, error);
    const char *path = file->final_path ? cli_temporary_name(file->final_path, arena, error) : NULL;
    if (!path)
        return false;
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
    if (!existing || cli_permissions_copy(file->final_path, existing, output->fd))
        return true;
    hp_error_set(error, output->name,
                 "cannot give its ACL and extended attributes to the new file: %s; remove it "
                 "first, or write elsewhere",
                 strerror(errno));
    cli_file_close(file);
    return false;
}

bool cli_file_open(cli_file *file, cli_target target, hp_arena *arena, hp_error *error)
{
    *file = (cli_file){.output = hp_output_to_stream(-1, cli_target_name(target))};
    hp_output *output = &file->output;
    struct stat status, standard;
    bool exists = cli_target_stat(target, &status);
    if (!exists && errno != ENOENT)
        return hp_output_fail_to_write(output, error);
    /* /dev/stdout may lead to a regular file, which the shell holds open and may append to. */
    bool to_standard =
        exists && fstat(STDOUT_FILENO, &standard) == 0 && cli_same_file(&status, &standard);
    /* /dev/fd/N may lead to one that has no name to rename to. */
    if (!to_standard && (!exists || (S_ISREG(status.st_mode) && status.st_nlink > 0)))
        return file->open = open_regular(file, exists ? &status : NULL, arena, error);

    output->fd = to_standard ? dup(STDOUT_FILENO)
                             : open(target.path, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NOCTTY);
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
    bool done = file->final_path ? cli_temporary_rename(&file->temporary, file->final_path)
                                 : close(file->output.fd) == 0;
    return done || hp_output_fail_to_write(&file->output, error);
}

void cli_file_close(cli_file *file)
{
    if (file->final_path)
        cli_temporary_remove(&file->temporary);
    else if (file->open)
        close(file->output.fd);
    file->open = false;
}
