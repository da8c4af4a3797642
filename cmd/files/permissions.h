/* Gives a file that replaces another the same owner, mode, ACL and extended attributes. */
#ifndef HP_CMD_FILES_PERMISSIONS_H
#define HP_CMD_FILES_PERMISSIONS_H

#include <stdbool.h>
#include <sys/stat.h>

/* Copies them from the file at `path`, whose status is `old`, to the open file `fd`. What the
 * system does not allow is left out, except for an ACL, without which the mode would let in the
 * wrong people. Returns false with errno set. */
bool cli_permissions_copy(const char *path, const struct stat *old, int fd);

#endif
