#include "codecs/raster/cursor.h"

#include "core/sizes.h"

void hp_cursor_start(hp_cursor *cursor, hp_input *input, int64_t offset, int64_t read_ahead_end,
                     hp_error *error)
{
    cursor->input = input;
    cursor->error = error;
    cursor->read_ahead_end = read_ahead_end;
    cursor->ended = cursor->failed = false;
    cursor->offset = offset;
    cursor->used = cursor->filled = 0;
}

bool hp_cursor_refill(hp_cursor *cursor)
{
    if (cursor->ended)
        return false;
    cursor->offset += cursor->filled;
    int64_t bytes = hp_clamp(cursor->read_ahead_end - cursor->offset, 1, sizeof cursor->buffer);
    int64_t got =
        hp_input_read(cursor->input, cursor->offset, cursor->buffer, bytes, cursor->error);
    cursor->used = 0;
    cursor->filled = (int)hp_max(got, 0);
    cursor->failed = got < 0;
    cursor->ended = got <= 0;
    return got > 0;
}
