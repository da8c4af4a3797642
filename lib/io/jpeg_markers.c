#include "io/jpeg_markers.h"

#include <string.h>

#include "io/codecs.h"

enum {
    BUFFER_BYTES = 64 << 10,  /* holds any segment */
    MAX_SCANS = 500,          /* each is a pass over the whole image; encoders write about ten */
    MAX_PROFILE_PIECES = 256, /* they are numbered in a byte, so libjpeg finds this many damaged */
    PROFILE_PREFIX_BYTES = 14,
    SCAN_MARKER = 0xda,
};

static bool starts_with(const uint8_t *data, int64_t bytes, const char *text)
{
    return bytes > (int64_t)strlen(text) && memcmp(data, text, strlen(text) + 1) == 0;
}

bool hp_jpeg_note_segment(hp_jpeg_notes *notes, hp_reader *reader, j_decompress_ptr codec,
                          int64_t at, int64_t bytes, hp_error *error)
{
    uint8_t data[BUFFER_BYTES];
    bool exif = codec->unread_marker == HP_JPEG_EXIF_MARKER;
    if (exif ? notes->has_exif : notes->profile_pieces == MAX_PROFILE_PIECES)
        return true;
    if (!hp_input_read_all(&reader->input, at, data, bytes, error))
        return false;
    if (!starts_with(data, bytes, exif ? "Exif" : "ICC_PROFILE"))
        return true;
    if (exif) {
        notes->has_exif = true;
        return hp_exif_orientation(data, bytes, &reader->orientation, error);
    }
    notes->profile_pieces++;
    notes->profile_bytes += bytes - PROFILE_PREFIX_BYTES;
    if (notes->profile_bytes > HP_MAX_PROFILE_BYTES)
        return hp_profile_too_large(error);
    jpeg_saved_marker_ptr piece =
        hp_arena_alloc(reader->arena, 1, (int64_t)sizeof *piece + bytes, error);
    if (!piece)
        return false;
    *piece = (struct jpeg_marker_struct){.next = codec->marker_list,
                                         .marker = HP_JPEG_ICC_MARKER,
                                         .data_length = (unsigned)bytes,
                                         .data = memcpy(piece + 1, data, bytes)};
    codec->marker_list = piece;
    return true;
}

/* Counts the scans, and moves `at` to the marker that ends the image. */
static bool skim_scans(hp_input *input, int64_t *at, hp_error *error)
{
    for (int scans = 1;;) {
        uint8_t bytes[BUFFER_BYTES];
        int64_t got = hp_input_read(input, *at, bytes, sizeof bytes, error), i = 0;
        if (got < 2)
            return got >= 0 && hp_input_truncated(error);
        int64_t end = got == sizeof bytes ? got - 3 : got - 1;
        for (const uint8_t *mark; i < end && (mark = memchr(bytes + i, 0xff, end - i));) {
            i = mark - bytes;
            if (mark[1] == JPEG_EOI) {
                *at += i;
                return true;
            }
            if (mark[1] == SCAN_MARKER && ++scans > MAX_SCANS)
                return hp_fail(error, "the JPEG has over the limit of %d scans; encode it again",
                               MAX_SCANS);
            bool has_length = mark[1] >= 0xc0 && mark[1] != 0xff && i + 3 < got &&
                              (mark[1] < JPEG_RST0 || mark[1] > JPEG_EOI);
            i += has_length ? 2 + (mark[2] << 8 | mark[3]) : 1;
        }
        *at += hp_max(i, end);
    }
}

bool hp_jpeg_check_scans(hp_input *input, j_decompress_ptr codec, int64_t at, hp_error *error)
{
    /* Huffman coding spends at least a bit on each block; arithmetic coding may spend none. */
    const jpeg_component_info *first = &codec->comp_info[0];
    int64_t blocks = (int64_t)first->width_in_blocks * first->height_in_blocks;
    int64_t least = at + (codec->arith_code ? 0 : blocks / 8), end = at;
    /* A file of several scans is decoded whole, into memory, before its first row. Skimming it
     * refuses a bad one before that cost. */
    if (!jpeg_has_multiple_scans(codec))
        end = hp_input_size(input, least, error);
    else if (!skim_scans(input, &end, error))
        return false;
    return end >= least || (end >= 0 && hp_input_truncated(error));
}
