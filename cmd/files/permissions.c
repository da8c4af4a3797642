#include "cmd/files/permissions.h"

#include <errno.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#define POSIX_ACL "system.posix_acl_access"

enum { MOST_BYTES = 64 << 10 }; /* Linux's limit on a value, and on the list of names */

/* These vouch for the old contents, and the kernel drops or renews them when a file is written. */
static bool belongs_to_contents(const char *name)
{
    return strcmp(name, "security.capability") == 0 || strcmp(name, "security.ima") == 0 ||
           strcmp(name, "security.evm") == 0;
}

static bool copy_attribute(const char *path, const char *name, int fd)
{
    char value[MOST_BYTES];
    ssize_t bytes = getxattr(path, name, value, sizeof value);
    if (bytes >= 0 && fsetxattr(fd, name, value, bytes, 0) == 0)
        return true;
    return errno == ENODATA || errno == ENOTSUP ||
           ((errno == EPERM || errno == EACCES) && strcmp(name, POSIX_ACL) != 0);
}

static bool copy_attributes(const char *path, int fd)
{
    /* A new file takes its directory's default ACL, which the old one need not have. */
    if (fgetxattr(fd, POSIX_ACL, NULL, 0) > 0 && fremovexattr(fd, POSIX_ACL) != 0)
        return false;
    char names[MOST_BYTES];
    ssize_t bytes = listxattr(path, names, sizeof names);
    if (bytes < 0)
        return errno == ENOTSUP || errno == ENOENT;
    for (const char *name = names; name < names + bytes; name += strlen(name) + 1)
        if (!belongs_to_contents(name) && !copy_attribute(path, name, fd))
            return false;
    return true;
}

bool cli_permissions_copy(const char *path, const struct stat *old, int fd)
{
    /* Only root may give a file away, and some file systems have no modes. */
    if (fchown(fd, old->st_uid, old->st_gid) != 0)
        (void)!fchown(fd, (uid_t)-1, old->st_gid);
    if (!copy_attributes(path, fd))
        return false;
    fchmod(fd, old->st_mode & 0777);
    return true;
}
