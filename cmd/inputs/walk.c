#include "cmd/inputs/walk.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "cmd/inputs/kind.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "core/path.h"

/* A directory on the way down. */
typedef struct level {
    const struct level *above;
    cli_key identity;
} level;

typedef struct {
    cli_inputs *inputs;
    const hp_arg *shared;
    const char *root;                   /* with no slash at its end, unless it is "/" */
    char path[PATH_MAX + NAME_MAX + 2]; /* of the directory or file at hand */
    bool left_directories;
} walk;

/* Whether `directory` really holds the root, however the root was reached. */
static bool is_above_root(const walk *in, cli_key directory)
{
    char path[PATH_MAX];
    if (!realpath(in->root, path))
        return false;
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        if (cli_same_key(directory, cli_identity(*path ? path : "/")))
            return true;
    }
    return false;
}

static void read_directory(walk *in, const level *here);

static void descend(walk *in, const level *here, bool linked)
{
    level below = {here, cli_identity(in->path)};
    /* The output is looked up each time, since another shard may only just have made it. */
    if (cli_same_key(below.identity, cli_identity(in->shared[CLI_OUTPUT_PATH].text)))
        return;
    if (!in->shared[CLI_RECURSIVE].text) {
        in->left_directories = true;
        return;
    }
    bool loops = linked && is_above_root(in, below.identity);
    for (const level *up = here; up; up = up->above)
        loops |= cli_same_key(up->identity, below.identity);
    if (loops)
        cli_inputs_warn(in->inputs, in->shared, in->path,
                        "the link leads back to a directory above it, and is not followed");
    else
        read_directory(in, &below);
}

static void consider(walk *in, const level *here, int type)
{
    bool linked = type == DT_LNK || type == DT_UNKNOWN;
    struct stat status;
    if (linked)
        type = stat(in->path, &status) == 0 ? (int)IFTODT(status.st_mode) : DT_REG;
    if (type == DT_DIR) {
        descend(in, here, linked);
        return;
    }
    cli_input input =
        type == DT_REG ? cli_input_at(in->path) : (cli_input){.holds = CLI_NO_REGULAR_FILE};
    const hp_arg *manifest = &in->shared[in->shared[CLI_CHECK].text ? CLI_CHECK : CLI_MANIFEST];
    if (input.holds == CLI_OTHER && cli_same_file(manifest->text, in->path))
        return;
    input.path = cli_keep_text("%s", in->path);
    input.walked = true;
    cli_inputs_add(in->inputs, input);
}

static void read_directory(walk *in, const level *here)
{
    /* A path over PATH_MAX cannot be opened, which bounds both the buffer and the depth. */
    DIR *directory = opendir(in->path);
    char *end = strchr(in->path, '\0');
    /* Some file systems list a file again if another shard replaces it meanwhile. */
    cli_table seen = {0};
    const struct dirent *entry;
    while (directory && (errno = 0, entry = readdir(directory))) {
        if (entry->d_name[0] == '.' || cli_table_set(&seen, cli_key_of_text(entry->d_name), 1))
            continue;
        snprintf(end, NAME_MAX + 2, "%s%s", end[-1] == '/' ? "" : "/", entry->d_name);
        consider(in, here, entry->d_type);
        *end = '\0';
    }
    if (errno) {
        cli_say("%s: cannot read the directory: %s", in->path, strerror(errno));
        in->inputs->failures++;
        in->inputs->incomplete = true;
    }
    cli_table_free(&seen);
    if (directory)
        closedir(directory);
}

static int by_path(const void *left, const void *right)
{
    return strcmp(((const cli_input *)left)->path, ((const cli_input *)right)->path);
}

static const char *own_name(const char *root)
{
    const char *name = hp_path_name(root);
    char real[PATH_MAX];
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
        return name;
    return realpath(root, real) ? cli_keep_text("%s", hp_path_name(real)) : "";
}

void cli_inputs_walk(cli_inputs *inputs, const hp_arg *shared, const char *path, bool lead)
{
    int length = (int)strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    walk in = {inputs, shared, cli_keep_text("%.*s", length, path)};
    snprintf(in.path, PATH_MAX, "%s", in.root);
    int64_t first = inputs->count, failures = inputs->failures;
    read_directory(&in, &(level){NULL, cli_identity(path)});
    bool any = false;
    for (int64_t i = first; i < inputs->count; i++)
        any |= inputs->at[i].holds < CLI_OTHER;
    inputs->incomplete |= !any;
    if (!any && inputs->failures == failures)
        cli_inputs_warn(inputs, shared, path,
                        in.left_directories
                            ? "it holds no image or array; add -r for its directories"
                            : "it holds no image or array");
    if (inputs->count == first)
        return;
    qsort(inputs->at + first, inputs->count - first, sizeof *inputs->at, by_path);
    const char *leader = lead ? own_name(in.root) : "";
    for (cli_input *input = inputs->at + first; input < inputs->at + inputs->count; input++) {
        const char *relative = input->path + length + (in.root[length - 1] != '/');
        input->name = *leader ? cli_keep_text("%s/%s", leader, relative) : relative;
    }
}
