#include "cmd/files/identity.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "cmd/memory.h"
#include "core/path.h"

bool cli_is_dash(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

bool cli_is_standard_output(const char *path)
{
    struct stat status;
    return cli_is_dash(path) || (fstat(STDOUT_FILENO, &status) == 0 &&
                                 cli_same_key(cli_key_of_file(&status), cli_identity(path)));
}

bool cli_is_regular(const char *path, int standard, struct stat *status)
{
    return path && (cli_is_dash(path) ? fstat(standard, status) : stat(path, status)) == 0 &&
           S_ISREG(status->st_mode);
}

bool cli_same_file(const char *output, const char *input)
{
    struct stat a, b;
    return cli_is_regular(output, STDOUT_FILENO, &a) && cli_is_regular(input, STDIN_FILENO, &b) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

cli_key cli_identity(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 ? cli_key_of_file(&status) : (cli_key){0};
}

cli_key cli_place(const char *path)
{
    hp_arena arena = {0};
    path = cli_follow_links(path, &arena);
    const char *name = hp_path_name(path);
    cli_key directory = cli_identity(cli_text(&arena, "%.*s.", (int)(name - path), path));
    cli_key place = cli_key_join(directory, cli_key_of_text(cli_is_key(directory) ? name : path));
    hp_arena_free(&arena);
    return place;
}

const char *cli_follow_links(const char *path, hp_arena *arena)
{
    enum { MOST_LINKS = 40 }; /* Linux's limit, which ends a loop */
    char link[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MOST_LINKS && (length = readlink(path, link, sizeof link)) > 0; i++) {
        int directory = link[0] == '/' ? 0 : (int)(hp_path_name(path) - path);
        path = cli_text(arena, "%.*s%.*s", directory, path, (int)length, link);
    }
    return path;
}
