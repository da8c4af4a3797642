#include "cmd/inputs/walk.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/args/options.h"
#include "cmd/inputs/archives.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "codecs/table.h"
#include "core/path.h"
#include "options/suggest.h"

/* A directory on the way down. */
typedef struct level {
    const struct level *above;
    cli_identity identity;
} level;

/* One directory argument's walk. */
typedef struct {
    cli_walk *walk;
    const char *root;
    char path[PATH_MAX + NAME_MAX + 2]; /* of the directory or file at hand */
    bool left_directories;
} tree;

static cli_identity identity_of(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 ? (cli_identity){status.st_dev, status.st_ino}
                                            : (cli_identity){0};
}

static bool is_same(cli_identity a, cli_identity b)
{
    return a.inode && a.inode == b.inode && a.device == b.device;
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
static bool is_above_root(const tree *in, cli_identity directory)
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

/* Counts a file that is left out. The warning lists the extensions, so that the user can see
 * whether photos such as .HEIC are among them. */
static void note_other(cli_walk *walk, const char *path)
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

static bool is_taken(const cli_walk *walk, const hp_codec *format)
{
    return format && !format->bare &&
           (format->in_directories || walk->shared[CLI_ALL_FORMATS].text);
}

/* A file with an image's name is an input even if it is broken, so that it fails by name. Any
 * other is one only if its content says so. */
static void consider_file(tree *in, bool regular)
{
    cli_walk *walk = in->walk;
    bool tar = regular && walk->shared[CLI_ALL_FORMATS].text && cli_input_at(in->path).tar;
    if (tar || (regular && (is_taken(walk, hp_codec_of_extension(in->path)) ||
                            is_taken(walk, hp_codec_of_file(in->path)))))
        cli_inputs_add(walk->inputs,
                       (cli_input){.path = cli_keep_text("%s", in->path), .tar = tar});
    else if (!is_same(walk->manifest, identity_of(in->path)))
        note_other(walk, in->path);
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

static void warn_of_no_input(const tree *in, const char *path)
{
    bool all = in->walk->shared[CLI_ALL_FORMATS].text;
    warn(in->walk, path,
         cli_keep_text("it holds no %s file%s",
                       all ? "image or array" : hp_codecs_in_directories().text,
                       in->left_directories ? "; add -r for its directories" : ""));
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
    read_directory(&in, &(level){NULL, identity_of(path)});
    if (inputs->count == first) {
        if (inputs->failures == failures)
            warn_of_no_input(&in, path);
        return;
    }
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
    bool all = walk->shared[CLI_ALL_FORMATS].text;
    const char *why = all ? "not in a format that halfpix reads"
                          : cli_keep_text("not %s", hp_codecs_in_directories().text);
    const char *remedy = all ? "" : "; --all-formats takes every format that halfpix reads";
    if (walk->others == 1) {
        warn(walk, walk->first_other,
             cli_keep_text("1 file is left out, since it is %s%s", why, remedy));
        return;
    }
    hp_list kinds = {0};
    qsort(walk->extensions, walk->extension_count, sizeof *walk->extensions, by_text);
    for (int i = 0; i < walk->extension_count; i++)
        hp_list_add(&kinds, "", walk->extensions[i]);
    warn(walk, walk->first_other,
         cli_keep_text("%" PRId64 " files are left out, since they are %s%s%s%s", walk->others, why,
                       *kinds.text ? "; names among them end in " : "", kinds.text, remedy));
}
