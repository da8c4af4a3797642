/* Tells whether two names lead to one file. All of these are thread-safe. */
#ifndef HP_CMD_FILES_SAME_FILE_H
#define HP_CMD_FILES_SAME_FILE_H

#include <sys/stat.h>

#include "cmd/files/target.h"
#include "core/arena.h"
#include "io/source.h"

/* Whether the statuses `a` and `b` are of one file. */
bool cli_same_file(const struct stat *a, const struct stat *b);

/* Sets `status` to that of `target`, as stat(2) does. Returns false with errno set. */
bool cli_target_stat(cli_target target, struct stat *status);

/* Whether `target` is the very regular file that `source`, a path or standard input, reads. */
bool cli_target_replaces(cli_target target, hp_source source);

/* Whether writing `first` and `second` would end in one file, which need not exist yet. */
bool cli_targets_collide(cli_target first, cli_target second);

/* Follows the symbolic links at the end of `path`, dangling ones too, as opening it would. They
 * must not form a loop. Returns `path` itself, a text in `arena`, or NULL with `error` set. */
const char *cli_follow_links(const char *path, hp_arena *arena, hp_error *error);

#endif
