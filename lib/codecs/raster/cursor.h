/* Reads an input a byte at a time, through a buffer. */
#ifndef HP_CODECS_RASTER_CURSOR_H
#define HP_CODECS_RASTER_CURSOR_H

#include "io/input.h"

enum { HP_CURSOR_END = -1 };

typedef struct {
    hp_input *input;
    hp_error *error;
    /* Bytes from here on are read one by one, and only when they are asked for. That leaves in a
     * pipe what does not belong to the picture. */
    int64_t read_ahead_end;
    bool ended, failed; /* after HP_CURSOR_END: `failed` if that was an error, which is set */
    int64_t offset;     /* of the buffer in the input */
    int used, filled;
    uint8_t buffer[16 << 10];
} hp_cursor;

void hp_cursor_start(hp_cursor *cursor, hp_input *input, int64_t offset, int64_t read_ahead_end,
                     hp_error *error);

/* For hp_cursor_next, when the buffer is used up. Returns whether there is more. */
bool hp_cursor_refill(hp_cursor *cursor);

/* The next byte, or HP_CURSOR_END. */
static inline int hp_cursor_next(hp_cursor *cursor)
{
    if (cursor->used == cursor->filled && !hp_cursor_refill(cursor))
        return HP_CURSOR_END;
    return cursor->buffer[cursor->used++];
}

/* Where the next byte is in the input. */
static inline int64_t hp_cursor_offset(const hp_cursor *cursor)
{
    return cursor->offset + cursor->used;
}

#endif
