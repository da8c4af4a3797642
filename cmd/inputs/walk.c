#include "cmd/inputs/walk.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/args/options.h"
#include "cmd/inputs/kind.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "core/path.h"
#include "options/suggest.h"

/* A directory on the way down. */
typedef struct level {
    const struct level *above;
    cli_key identity;
} level;

/* One directory argument's walk. */
typedef struct {
    cli_walk *walk;
    const char *root;
    char path[PATH_MAX + NAME_MAX + 2]; /* of the directory or file at hand */
    bool left_directories;
} tree;

static cli_key identity_of(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 ? cli_key_of_file(&status) : (cli_key){0};
}

static bool is_same(cli_key a, cli_key b)
{
    return a.low && a.low == b.low && a.high == b.high;
}

cli_walk cli_walk_start(cli_inputs *inputs, const hp_arg *shared)
{
    return (cli_walk){.inputs = inputs,
                      .shared = shared,
                      .output = identity_of(shared[CLI_OUTPUT_PATH].text),
                      .manifest = identity_of(shared[CLI_MANIFEST].text ? shared[CLI_MANIFEST].text
                                                                        : shared[CLI_CHECK].text)};
}

static void warn(cli_walk *walk, const char *path, const char *text)
{
    cli_inputs_warn(walk->inputs, walk->shared, path, text);
}

/* Whether `directory` really holds the root, however the root was reached. */
static bool is_above_root(const tree *in, cli_key directory)
{
    char path[PATH_MAX];
    if (!realpath(in->root, path))
        return false;
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        if (is_same(directory, identity_of(*path ? path : "/")))
            return true;
    }
    return false;
}

static void read_directory(tree *in, const level *here);

static void descend(tree *in, const level *here, bool linked)
{
    level below = {here, identity_of(in->path)};
    if (is_same(below.identity, in->walk->output))
        return;
    if (!in->walk->shared[CLI_RECURSIVE].text) {
        in->left_directories = true;
        return;
    }
    bool loops = linked && is_above_root(in, below.identity);
    for (const level *up = here; up; up = up->above)
        loops |= is_same(up->identity, below.identity);
    if (loops)
        warn(in->walk, in->path,
             "the link leads back to a directory above it, and is not followed");
    else
        read_directory(in, &below);
}

/* The warning lists the extensions, so that the user can see whether photos are among them. */
void cli_walk_leave_out(cli_walk *walk, const char *path)
{
    if (walk->others++ == 0 || strcmp(path, walk->first_other) < 0)
        walk->first_other = cli_keep_text("%s", path);
    const char *extension = hp_path_extension(path);
    int at = 0;
    while (at < walk->extension_count && strcmp(walk->extensions[at], extension) != 0)
        at++;
    if (*extension && at == walk->extension_count && at < HP_COUNT(walk->extensions))
        walk->extensions[walk->extension_count++] = cli_keep_text("%s", extension);
}

static void consider_file(tree *in, bool regular)
{
    cli_walk *walk = in->walk;
    cli_input input = regular ? cli_input_at(in->path) : (cli_input){.holds = CLI_OTHER};
    bool other = input.holds == CLI_OTHER;
    if (other && is_same(walk->manifest, identity_of(in->path)))
        return;
    if (other && !(regular && walk->takes_others)) {
        cli_walk_leave_out(walk, in->path);
        return;
    }
    input.path = cli_keep_text("%s", in->path);
    input.walked = true;
    cli_inputs_add(walk->inputs, input);
}

static void consider(tree *in, const level *here, int type)
{
    bool linked = type == DT_LNK || type == DT_UNKNOWN;
    struct stat status;
    if (linked)
        type = stat(in->path, &status) == 0 ? (int)IFTODT(status.st_mode) : DT_REG;
    if (type == DT_DIR)
        descend(in, here, linked);
    else
        consider_file(in, type == DT_REG);
}

static void read_directory(tree *in, const level *here)
{
    /* A path over PATH_MAX cannot be opened, which bounds both the buffer and the depth. */
    DIR *directory = opendir(in->path);
    char *end = strchr(in->path, '\0');
    const struct dirent *entry;
    while (directory && (errno = 0, entry = readdir(directory))) {
        if (entry->d_name[0] == '.')
            continue;
        snprintf(end, NAME_MAX + 2, "%s%s", end[-1] == '/' ? "" : "/", entry->d_name);
        consider(in, here, entry->d_type);
        *end = '\0';
    }
    if (errno) {
        cli_say("%s: cannot read the directory: %s", in->path, strerror(errno));
        in->walk->inputs->failures++;
        in->walk->inputs->incomplete = true;
    }
    if (directory)
        closedir(directory);
}

static int by_path(const void *left, const void *right)
{
    return strcmp(((const cli_input *)left)->path, ((const cli_input *)right)->path);
}

/* `root` has no slash at its end, unless it is "/". */
static const char *own_name(const char *root)
{
    const char *name = hp_path_name(root);
    char real[PATH_MAX];
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
        return name;
    return realpath(root, real) ? cli_keep_text("%s", hp_path_name(real)) : "";
}

void cli_walk_directory(cli_walk *walk, const char *path, bool lead)
{
    int length = (int)strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    tree in = {.walk = walk, .root = cli_keep_text("%.*s", length, path)};
    snprintf(in.path, PATH_MAX, "%s", in.root);
    cli_inputs *inputs = walk->inputs;
    int64_t first = inputs->count, failures = inputs->failures;
    level top = {NULL, identity_of(path)};
    inputs->in_output |= is_same(top.identity, walk->output);
    read_directory(&in, &top);
    bool any = false;
    for (int64_t i = first; i < inputs->count; i++)
        any |= inputs->at[i].holds != CLI_OTHER;
    inputs->incomplete |= !any;
    if (!any && inputs->failures == failures)
        warn(walk, path,
             in.left_directories ? "it holds no image or array; add -r for its directories"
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

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void cli_walk_finish(cli_walk *walk)
{
    if (walk->others == 0)
        return;
    if (walk->others == 1) {
        warn(walk, walk->first_other, "1 file is left out, since it is no image or array");
        return;
    }
    hp_list kinds = {0};
    qsort(walk->extensions, walk->extension_count, sizeof *walk->extensions, by_text);
    for (int i = 0; i < walk->extension_count; i++)
        hp_list_add(&kinds, "", walk->extensions[i]);
    warn(walk, walk->first_other,
         cli_keep_text("%" PRId64 " files are left out, since they are no images or arrays%s%s",
                       walk->others, *kinds.text ? "; names among them end in " : "", kinds.text));
}
