/* Tells whether two paths lead to one file. All of these are thread-safe. */
#ifndef HP_CMD_FILES_IDENTITY_H
#define HP_CMD_FILES_IDENTITY_H

#include "cmd/table.h"
#include "core/arena.h"

/* Whether `path`, which may be NULL, is "-", and so stands for standard input or output. */
bool cli_is_dash(const char *path);

/* Whether `path` is "-", or another name for what standard output goes to. */
bool cli_is_standard_output(const char *path);

/* Whether `path` leads to a regular file, whose `status` it then sets. For "-", that is the file
 * which the descriptor `standard` has open. */
bool cli_is_regular(const char *path, int standard, struct stat *status);

/* Whether `output` is the very regular file that `input` reads. */
bool cli_same_file(const char *output, const char *input);

/* Returns the key of the file or directory that is now at `path`, or zeros if there is none. */
cli_key cli_identity(const char *path);

/* Returns the key of the directory and the name that `path` leads to, where no file need be yet.
 * Unlike its identity, this stays when a file is replaced, and differs between its hard links. */
cli_key cli_place(const char *path);

/* Follows the symbolic links at the end of `path`, dangling ones too, as opening it would. Returns
 * `path` itself, or a text in `arena`. */
const char *cli_follow_links(const char *path, hp_arena *arena);

#endif
