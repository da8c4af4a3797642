#include "cmd/files/same_file.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "core/path.h"

bool cli_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool cli_target_stat(cli_target target, struct stat *status)
{
    return (target.standard_output ? fstat(STDOUT_FILENO, status) : stat(target.path, status)) == 0;
}

bool cli_target_replaces(cli_target target, hp_source source)
{
    struct stat written, read;
    return cli_target_stat(target, &written) && S_ISREG(written.st_mode) &&
           (source.standard_input ? fstat(STDIN_FILENO, &read) : stat(source.path, &read)) == 0 &&
           cli_same_file(&written, &read);
}

const char *cli_follow_links(const char *path, hp_arena *arena, hp_error *error)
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
        !(path = cli_follow_links(path, arena, &unused)))
        return NULL;
    const char *name = hp_path_name(path);
    const char *parent = hp_arena_print(arena, &unused, "%.*s.", (int)(name - path), path);
    return parent && stat(parent, directory) == 0 ? name : NULL;
}

bool cli_targets_collide(cli_target first, cli_target second)
{
    hp_arena arena = {0};
    struct stat directories[2];
    const char *names[2] = {find_place(first.path, &directories[0], &arena),
                            find_place(second.path, &directories[1], &arena)};
    bool same = names[0] && names[1] && strcmp(names[0], names[1]) == 0 &&
                cli_same_file(&directories[0], &directories[1]);
    hp_arena_free(&arena);
    struct stat a, b;
    return same || (cli_target_stat(first, &a) && S_ISREG(a.st_mode) &&
                    cli_target_stat(second, &b) && cli_same_file(&a, &b));
}
