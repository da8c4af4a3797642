#include "codecs/jpeg/jpeg_codec.h"

#include <string.h>

#include "codecs/remnant.h"
#include "codecs/table.h"

static bool is_whole(hp_input *file)
{
    enum { START_OF_SCAN = 0xda, PIECE_BYTES = 4096 };
    static const uint8_t end_marker[] = {0xff, 0xd9};
    /* The segments before the scan are passed over, since a thumbnail has an end of its own. */
    uint8_t piece[PIECE_BYTES];
    int64_t at = 2;
    while (hp_remnant_read(file, at, piece, 4) == 4 && piece[0] == 0xff &&
           piece[1] != START_OF_SCAN)
        at += piece[1] == 0xff ? 1 : 2 + (piece[2] << 8 | piece[3]);
    /* From the back, where the marker is unless a trailer follows it. */
    for (int64_t end = file->size; end > at + 1; end -= PIECE_BYTES - 1) {
        int64_t first = hp_max(at, end - PIECE_BYTES);
        if (memmem(piece, hp_remnant_read(file, first, piece, end - first), end_marker,
                   sizeof end_marker))
            return true;
    }
    return false;
}

/* Segments are passed over whole, since a thumbnail has an end of its own. */
static int64_t measure(hp_input *stream, int64_t limit, hp_error *error)
{
    enum { FIRST_SEGMENT = 0xc0, FIRST_RESTART = 0xd0, START = 0xd8, END = 0xd9 };
    int64_t at = 2;
    while (at <= limit) {
        const uint8_t *bytes;
        int64_t got = hp_input_peek(stream, at, &bytes, error);
        if (got <= 0)
            return got < 0 ? -1 : at;
        const uint8_t *mark = memchr(bytes, 0xff, got);
        at += mark ? mark - bytes : got;
        if (!mark)
            continue;
        uint8_t code = 0, length[2] = {0};
        if (hp_input_read(stream, at + 1, &code, 1, error) < 0)
            return -1;
        if (code == END || code == START) /* a new start shows that this file is cut */
            return code == END ? at + 2 : at;
        bool bare = code < FIRST_SEGMENT || code == 0xff || (code >= FIRST_RESTART && code < START);
        if (!bare && hp_input_read(stream, at + 2, length, sizeof length, error) < 0)
            return -1;
        at += bare ? 1 : 2 + (length[0] << 8 | length[1]);
    }
    return at;
}

const hp_codec hp_jpeg_codec = {
    .name = "jpeg",
    .title = "JPEG",
    .extensions = {".jpg", ".jpeg", ".jpe", ".jfif"},
    .signatures = {HP_SIGNATURE(0, "\xff\xd8\xff")},
    .image = true,
    .types = HP_BIT(HP_U8),
    .channels = HP_BIT(1) | HP_BIT(3),
    .max_side = 65500,
    .lossy = true,
    .carries = HP_CARRIES_PROFILE | HP_CARRIES_GRAY_PROFILE | HP_CARRIES_RESOLUTION,
    .takes = HP_TAKES_QUALITY | HP_TAKES_CHROMA | HP_TAKES_METADATA,
    .is_whole = is_whole,
    .measure = measure,
    .functions = {hp_jpeg_open_reader, hp_jpeg_open_writer, hp_jpeg_choose_reduction},
};
