/* Reading and writing a descriptor that another program may have made non-blocking. The flag is
 * shared with that program, so these wait instead of clearing it. */
#ifndef HP_IO_DESCRIPTOR_H
#define HP_IO_DESCRIPTOR_H

#include <stdbool.h>
#include <sys/types.h>

/* Reads up to `bytes` from `fd` into `to`, as read(2) does on a blocking descriptor. Returns how
 * many it read, 0 at the end, or -1 with errno set. */
ssize_t hp_descriptor_read(int fd, void *to, size_t bytes);

/* Writes all `bytes` of `from` to `fd`. Returns false with errno set. */
bool hp_descriptor_write(int fd, const void *from, size_t bytes);

/* If `fd` is a pipe, asks for a larger buffer, with which its two ends take fewer turns. */
void hp_descriptor_widen(int fd);

#endif
