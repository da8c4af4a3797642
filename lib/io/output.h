/* Where an encoder's bytes go: a stream, a file or memory. An output owns nothing: its maker opens
 * and closes the descriptor, or frees the buffer. A function that fails returns false and sets
 * `error`. */
#ifndef HP_IO_OUTPUT_H
#define HP_IO_OUTPUT_H

#include <pthread.h>
#include <stdint.h>

#include "core/error.h"

/* Memory that grows as it is written. Start it as HP_EMPTY_BUFFER, and free `data` in the end. */
typedef struct {
    uint8_t *data;      /* a write may move it */
    int64_t size, room; /* the bytes written, and those allocated */
    pthread_mutex_t lock;
} hp_buffer;

#define HP_EMPTY_BUFFER                                                                            \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER                                                          \
    }

typedef struct {
    const char *name; /* what errors call it; the text is not copied */
    int fd;
    hp_buffer *buffer; /* if not NULL, this takes the bytes, and there is no `fd` */
    bool seekable;     /* it can be written at any offset, and read back */
    int64_t position;  /* where hp_output_write goes on */
} hp_output;

/* An output to `fd` that is only written in order, as a pipe must be. */
static inline hp_output hp_output_to_stream(int fd, const char *name)
{
    return (hp_output){.name = name, .fd = fd};
}

/* An output to `fd`, which is an empty regular file, open for reading and writing. */
static inline hp_output hp_output_to_file(int fd, const char *name)
{
    return (hp_output){.name = name, .fd = fd, .seekable = true};
}

/* An output to the empty `buffer`, which must stay where it is while it is written. */
static inline hp_output hp_output_to_buffer(hp_buffer *buffer, const char *name)
{
    return (hp_output){.name = name, .fd = -1, .buffer = buffer, .seekable = true};
}

/* Writes `bytes` of `data` at the output's position, and advances that. Not thread-safe. */
bool hp_output_write(hp_output *output, const void *data, int64_t bytes, hp_error *error);

/* Writes `bytes` of `data` at `offset`, and leaves the position alone. Threads may share a seekable
 * output, in which a gap reads as zeros. In a stream, `offset` must be where the last write
 * ended. */
bool hp_output_write_at(const hp_output *output, int64_t offset, const void *data, int64_t bytes,
                        hp_error *error);

/* Reads `bytes` at `offset` of the seekable `from`, and writes them as hp_output_write does. The
 * two may be one output, if the bytes move toward its start. Not thread-safe. */
bool hp_output_copy(hp_output *output, const hp_output *from, int64_t offset, int64_t bytes,
                    hp_error *error);

/* Drops all that lies past the position. Does nothing to a stream. Not thread-safe. */
bool hp_output_truncate(const hp_output *output, hp_error *error);

/* For a system call on the output that has just failed: each sets `error` from errno, and returns
 * false. */
bool hp_output_fail_to_write(const hp_output *output, hp_error *error);
bool hp_output_fail_to_read_back(const hp_output *output, hp_error *error);

#endif
