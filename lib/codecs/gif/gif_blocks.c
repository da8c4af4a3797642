#include "codecs/gif/gif_blocks.h"

#include <string.h>

#include "core/sizes.h"

enum { SCREEN_BYTES = 13, SCREEN_FLAGS = 10, DESCRIPTOR_BYTES = 9 };
enum { EXTENSION = '!', DESCRIPTOR = ',', TRAILER = ';', CONTROL = 0xf9, APPLICATION = 0xff };

int hp_gif_take(hp_gif_cursor *cursor, uint8_t *to, int count)
{
    if (cursor->position < cursor->buffer_start || cursor->position + count > cursor->buffer_end) {
        int64_t got = hp_input_read(cursor->input, cursor->position, cursor->buffer,
                                    HP_GIF_BUFFER_BYTES, &cursor->error);
        cursor->failed |= got < 0;
        cursor->ran_out |= got < count;
        cursor->buffer_start = cursor->position;
        cursor->buffer_end = cursor->position + hp_max(got, 0);
    }
    count = (int)hp_min(count, cursor->buffer_end - cursor->position);
    memcpy(to, cursor->buffer + (cursor->position - cursor->buffer_start), count);
    cursor->position += count;
    return count;
}

/* 0 past the end of the file. */
static int take_byte(hp_gif_cursor *cursor)
{
    uint8_t byte = 0;
    hp_gif_take(cursor, &byte, 1);
    return byte;
}

int hp_gif_take_block(hp_gif_cursor *cursor, uint8_t block[HP_GIF_BLOCK_BYTES])
{
    return hp_gif_take(cursor, block, take_byte(cursor));
}

static void skip_blocks(hp_gif_cursor *cursor)
{
    for (int length; (length = take_byte(cursor));)
        cursor->position += length;
}

static void skip_palette(hp_gif_cursor *cursor, int flags)
{
    if (flags & 0x80)
        cursor->position += 6 << (flags & 7);
}

/* Returns whether the extension announces a frame. */
static bool read_extension(hp_gif_cursor *cursor, hp_gif_frame *frame)
{
    enum { NAME_BYTES = 11 };
    uint8_t block[HP_GIF_BLOCK_BYTES];
    int label = take_byte(cursor), length = hp_gif_take_block(cursor, block);
    bool named = label == APPLICATION && length == NAME_BYTES;
    if (label == CONTROL && length >= 4) {
        int disposal = block[0] >> 2 & 7;
        frame->disposal = disposal ? disposal : frame->disposal;
        frame->milliseconds = 10 * (block[1] | block[2] << 8);
        frame->transparent = block[0] & 1 ? block[3] : HP_GIF_OPAQUE;
    } else if (named && memcmp(block, "ICCRGBG1012", NAME_BYTES) == 0) {
        frame->profile = cursor->position;
    } else if (named && memcmp(block, "NETSCAPE2.0", NAME_BYTES) == 0) {
        length = hp_gif_take_block(cursor, block);
        if (length >= 3 && block[0] == 1) {
            int repeats = block[1] | block[2] << 8; /* after the first time */
            frame->plays = repeats ? repeats + 1 : 0;
        }
    }
    if (length)
        skip_blocks(cursor);
    return label == CONTROL;
}

static void pass_pixels(hp_gif_cursor *cursor, hp_gif_frame *frame)
{
    int64_t start = cursor->position;
    cursor->position += DESCRIPTOR_BYTES - 1;
    skip_palette(cursor, take_byte(cursor));
    frame->code_size = take_byte(cursor);
    frame->start = cursor->ran_out ? 0 : start;
    skip_blocks(cursor);
}

bool hp_gif_next_frame(hp_gif_cursor *cursor, hp_gif_frame *frame)
{
    hp_gif_frame next = {.transparent = HP_GIF_OPAQUE,
                         .disposal = frame->disposal,
                         .plays = frame->end ? frame->plays : 1};
    cursor->ran_out = frame->cut;
    cursor->position = frame->end;
    if (!frame->end) {
        cursor->position = SCREEN_FLAGS;
        skip_palette(cursor, take_byte(cursor));
        cursor->position += SCREEN_BYTES - SCREEN_FLAGS - 1;
    }
    /* Stray bytes are passed over, as in other decoders. */
    bool announced = false;
    int kind = 0;
    while (kind != DESCRIPTOR && kind != TRAILER && !cursor->ran_out)
        if ((kind = take_byte(cursor)) == EXTENSION)
            announced |= read_extension(cursor, &next);
    if (kind == DESCRIPTOR)
        pass_pixels(cursor, &next);
    if (cursor->failed || !(kind == DESCRIPTOR || (announced && cursor->ran_out)))
        return false;
    next.end = cursor->position;
    next.cut = cursor->ran_out;
    *frame = next;
    return true;
}
