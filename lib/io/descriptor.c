#include "io/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* After a call has failed: whether to try it again, now that `fd` is ready for `event`. */
static bool became_ready(int fd, short event)
{
    return errno == EAGAIN &&
           (poll(&(struct pollfd){.fd = fd, .events = event}, 1, -1) >= 0 || errno == EINTR);
}

ssize_t hp_descriptor_read(int fd, void *to, size_t bytes)
{
    for (;;) {
        ssize_t got = read(fd, to, bytes);
        if (got >= 0 || !became_ready(fd, POLLIN))
            return got;
    }
}

bool hp_descriptor_write(int fd, const void *from, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t wrote = write(fd, (const char *)from + done, bytes - done);
        if (wrote >= 0)
            done += wrote;
        else if (!became_ready(fd, POLLOUT))
            return false;
    }
    return true;
}

void hp_descriptor_widen(int fd)
{
    enum { MOST_WITHOUT_PRIVILEGE = 1 << 20 };
    if (fcntl(fd, F_GETPIPE_SZ) < MOST_WITHOUT_PRIVILEGE)
        (void)fcntl(fd, F_SETPIPE_SZ, MOST_WITHOUT_PRIVILEGE);
}
