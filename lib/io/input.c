#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/sizes.h"
#include "io/descriptor.h"

enum { PIECE_BYTES = 64 << 10 };

bool hp_input_open(hp_input *input, hp_source source, hp_error *error)
{
    if (source.started) {
        *input = *source.started;
        *source.started = (hp_input){.fd = -1};
        return true;
    }
    *input = (hp_input){.fd = -1,
                        .memory = source.bytes,
                        .regular = true,
                        .size = source.size,
                        .page = source.page};
    if (source.bytes)
        return true;
    input->fd = source.standard_input ? dup(STDIN_FILENO) : open(source.path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (input->fd < 0 || fstat(input->fd, &status) != 0)
        return hp_fail(error, "cannot open it: %s", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return hp_fail(error, "it is a directory; name a file in it");
    input->regular = S_ISREG(status.st_mode);
    if (input->regular) {
        input->start = lseek(input->fd, 0, SEEK_CUR);
        input->size = hp_max(status.st_size - input->start, 0);
    } else if (isatty(input->fd)) {
        return hp_fail(error, "it is a terminal; name a file, or pipe one in");
    }
    return true;
}

void hp_input_close(hp_input *input)
{
    if (input->fd >= 0)
        close(input->fd);
    free(input->held);
    *input = (hp_input){.fd = -1};
}

/* `offset` counts only for a regular file. */
static int64_t read_descriptor(const hp_input *input, int64_t offset, uint8_t *to, int64_t bytes,
                               hp_error *error)
{
    int64_t done = 0;
    while (done < bytes) {
        ssize_t got = input->regular
                          ? pread(input->fd, to + done, bytes - done, input->start + offset + done)
                          : hp_descriptor_read(input->fd, to + done, bytes - done);
        if (got < 0) {
            hp_error_set(error, NULL, "cannot read it: %s", strerror(errno));
            return -1;
        }
        if (got == 0)
            break;
        done += got;
    }
    return done;
}

/* The buffer grows with what arrives, never with what a header claims. */
static bool make_room(hp_input *input, hp_error *error)
{
    if (input->held_bytes < input->room)
        return true;
    int64_t room = 2 * input->room + PIECE_BYTES;
    uint8_t *held = realloc(input->held, room);
    if (!held)
        return hp_fail_memory(error, "out of memory holding a pipe; pass a file instead");
    input->held = held;
    input->room = room;
    return true;
}

int64_t hp_input_size(hp_input *input, int64_t limit, hp_error *error)
{
    if (input->regular)
        return hp_min(input->size, limit);
    while (input->held_bytes < limit) {
        if (!make_room(input, error))
            return -1;
        int64_t wanted = hp_min(limit, input->room) - input->held_bytes;
        int64_t got = read_descriptor(input, 0, input->held + input->held_bytes, wanted, error);
        if (got < 0)
            return -1;
        input->held_bytes += got;
        if (got < wanted)
            break;
    }
    return hp_min(input->held_bytes, limit);
}

int64_t hp_input_read(hp_input *input, int64_t offset, void *to, int64_t bytes, hp_error *error)
{
    if (input->memory) {
        int64_t count = hp_clamp(input->size - offset, 0, bytes);
        if (count)
            memcpy(to, input->memory + offset, count);
        return count;
    }
    if (input->regular)
        return read_descriptor(input, offset, to, bytes, error);
    if (!input->streaming && hp_input_size(input, offset + bytes, error) < 0)
        return -1;
    int64_t held = hp_clamp(input->held_bytes - offset, 0, bytes);
    if (held)
        memcpy(to, input->held + offset, held);
    if (!input->streaming)
        return held;
    int64_t got = read_descriptor(input, 0, (uint8_t *)to + held, bytes - held, error);
    return got < 0 ? -1 : held + got;
}

bool hp_input_read_all(hp_input *input, int64_t offset, void *to, int64_t bytes, hp_error *error)
{
    int64_t got = hp_input_read(input, offset, to, bytes, error);
    return got == bytes || (got >= 0 && hp_input_truncated(error));
}

void hp_input_stream(hp_input *input)
{
    input->streaming = true;
}

int64_t hp_input_peek(hp_input *input, int64_t offset, const uint8_t **bytes, hp_error *error)
{
    while (input->held_bytes <= offset) {
        if (!make_room(input, error))
            return -1;
        ssize_t got = hp_descriptor_read(input->fd, input->held + input->held_bytes,
                                         hp_min(input->room - input->held_bytes, PIECE_BYTES));
        if (got < 0)
            hp_error_set(error, NULL, "cannot read it: %s", strerror(errno));
        if (got <= 0)
            return got;
        input->held_bytes += got;
    }
    *bytes = input->held + offset;
    return input->held_bytes - offset;
}

uint8_t *hp_input_take(hp_input *input, int64_t bytes, hp_error *error)
{
    /* The next file is likely to be as long as this one. */
    int64_t rest = input->held_bytes - bytes, room = hp_max(bytes, rest) + PIECE_BYTES;
    uint8_t *taken = input->held, *held = malloc(room);
    if (!held) {
        (void)hp_fail_memory(error, "out of memory holding a frame");
        return NULL;
    }
    input->held = memcpy(held, taken + bytes, rest);
    input->held_bytes = rest;
    input->room = room;
    return taken;
}
