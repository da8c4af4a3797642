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

const hp_codec hp_jpeg_codec = {
    .name = "jpeg",
    .title = "JPEG",
    .extensions = {".jpg", ".jpeg", ".jpe", ".jfif"},
    .signatures = {HP_SIGNATURE(0, "\xff\xd8\xff")},
    .in_directories = true,
    .image = true,
    .types = HP_BIT(HP_U8),
    .channels = HP_BIT(1) | HP_BIT(3),
    .max_side = 65500,
    .lossy = true,
    .takes = HP_TAKES_QUALITY | HP_TAKES_CHROMA | HP_TAKES_METADATA,
    .is_whole = is_whole,
    .functions = {hp_jpeg_open_reader, hp_jpeg_open_writer, hp_jpeg_choose_reduction},
};
