#include "io/output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/sizes.h"
#include "io/descriptor.h"

bool hp_output_fail_to_write(const hp_output *output, hp_error *error)
{
    const char *remedy = errno == ENOSPC || errno == EDQUOT
                             ? "; free some space, or write elsewhere"
                         : errno == ENOENT ? "; create its directory first"
                         : errno == EPIPE  ? "; the reader stopped early"
                                           : "";
    return hp_fail_at(error, output->name, "cannot write it: %s%s", strerror(errno), remedy);
}

bool hp_output_fail_to_read_back(const hp_output *output, hp_error *error)
{
    return hp_fail_at(error, output->name, "cannot read back what was written: %s",
                      strerror(errno));
}

/* Lengthens the buffer to at least `size` bytes. Those that are new are zeros up to `offset`. */
static bool extend(hp_buffer *buffer, int64_t offset, int64_t size, hp_error *error)
{
    if (size <= buffer->size)
        return true;
    if (size > buffer->room) {
        int64_t room = hp_max(size, 2 * buffer->room);
        uint8_t *data = realloc(buffer->data, room);
        if (!data)
            return hp_fail_memory(error, "out of memory for an output of %" PRId64 " bytes", size);
        buffer->data = data;
        buffer->room = room;
    }
    memset(buffer->data + buffer->size, 0, hp_max(offset - buffer->size, 0));
    buffer->size = size;
    return true;
}

static bool write_to_buffer(hp_buffer *buffer, int64_t offset, const void *data, int64_t bytes,
                            hp_error *error)
{
    if (bytes == 0)
        return true;
    pthread_mutex_lock(&buffer->lock);
    bool ok = extend(buffer, offset, offset + bytes, error);
    if (ok)
        memcpy(buffer->data + offset, data, bytes);
    pthread_mutex_unlock(&buffer->lock);
    return ok;
}

bool hp_output_write_at(const hp_output *output, int64_t offset, const void *data, int64_t bytes,
                        hp_error *error)
{
    if (output->buffer)
        return write_to_buffer(output->buffer, offset, data, bytes, error);
    if (!output->seekable)
        return hp_descriptor_write(output->fd, data, bytes) ||
               hp_output_fail_to_write(output, error);
    for (int64_t done = 0; done < bytes;) {
        ssize_t wrote = pwrite(output->fd, (const char *)data + done, bytes - done, offset + done);
        if (wrote < 0)
            return hp_output_fail_to_write(output, error);
        done += wrote;
    }
    return true;
}

bool hp_output_write(hp_output *output, const void *data, int64_t bytes, hp_error *error)
{
    output->position += bytes;
    return hp_output_write_at(output, output->position - bytes, data, bytes, error);
}

/* As pread(2). */
static ssize_t read_back(const hp_output *output, void *to, int64_t bytes, int64_t offset)
{
    if (!output->buffer)
        return pread(output->fd, to, bytes, offset);
    bytes = hp_clamp(output->buffer->size - offset, 0, bytes);
    if (bytes > 0)
        memcpy(to, output->buffer->data + offset, bytes);
    return bytes;
}

bool hp_output_copy(hp_output *output, const hp_output *from, int64_t offset, int64_t bytes,
                    hp_error *error)
{
    if (output == from && output->position == offset) {
        output->position += bytes;
        return true;
    }
    char block[64 << 10];
    for (int64_t end = offset + bytes; offset < end;) {
        ssize_t got = read_back(from, block, hp_min(sizeof block, end - offset), offset);
        if (got == 0)
            errno = ENODATA;
        if (got <= 0)
            return hp_output_fail_to_read_back(from, error);
        if (!hp_output_write(output, block, got, error))
            return false;
        offset += got;
    }
    return true;
}

bool hp_output_truncate(const hp_output *output, hp_error *error)
{
    if (output->buffer) {
        output->buffer->size = hp_min(output->buffer->size, output->position);
        return true;
    }
    return !output->seekable || ftruncate(output->fd, output->position) == 0 ||
           hp_output_fail_to_write(output, error);
}
