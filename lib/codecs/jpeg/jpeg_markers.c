#include "codecs/jpeg/jpeg_markers.h"

#include <string.h>

#include "codecs/colour/profile.h"
#include "codecs/metadata/exif.h"
#include "codecs/metadata/xmp.h"

enum {
    BUFFER_BYTES = 64 << 10,  /* holds any segment */
    MAX_SCANS = 500,          /* each is a pass over the whole image; encoders write about ten */
    MAX_PROFILE_PIECES = 256, /* they are numbered in a byte, so libjpeg finds this many damaged */
    PROFILE_PREFIX_BYTES = 14,
};

static bool starts_with(const uint8_t *data, int64_t bytes, const char *text)
{
    return bytes > (int64_t)strlen(text) && memcmp(data, text, strlen(text) + 1) == 0;
}

/* Under --keep-metadata, copies what follows a segment's prefix into the arena. */
static bool keep(hp_reader *reader, const uint8_t *data, int64_t bytes, int64_t prefix,
                 const uint8_t **kept, int64_t *kept_bytes, hp_error *error)
{
    if (!reader->options.keep_metadata || bytes <= prefix)
        return true;
    uint8_t *copy = hp_arena_alloc(reader->arena, bytes - prefix, 1, error);
    if (!copy)
        return false;
    *kept = memcpy(copy, data + prefix, bytes - prefix);
    *kept_bytes = bytes - prefix;
    return true;
}

static bool record_metadata(hp_jpeg_segments_seen *seen, hp_reader *reader, const uint8_t *data,
                            int64_t bytes, hp_error *error)
{
    hp_metadata *metadata = &reader->description.metadata;
    if (starts_with(data, bytes, "Exif") && !seen->has_exif) {
        seen->has_exif = true;
        return hp_exif_read(data, bytes, &reader->description.orientation, &metadata->resolution,
                            error) &&
               keep(reader, data, bytes, sizeof HP_EXIF_PREFIX, &metadata->exif.data,
                    &metadata->exif.size, error);
    }
    bool extended = starts_with(data, bytes, "http://ns.adobe.com/xmp/extension/");
    if (!extended && !starts_with(data, bytes, HP_XMP_PREFIX))
        return true;
    seen->declares_more |= hp_xmp_declares_more(data, bytes);
    if (extended && reader->options.keep_metadata)
        hp_warn(reader->warnings, "its extended XMP, which is past the first 64 KiB, is left out");
    if (extended || seen->has_xmp)
        return true;
    seen->has_xmp = true;
    return keep(reader, data, bytes, sizeof HP_XMP_PREFIX, &metadata->xmp.data, &metadata->xmp.size,
                error);
}

bool hp_jpeg_read_segment(hp_jpeg_segments_seen *seen, hp_reader *reader, j_decompress_ptr codec,
                          int64_t at, int64_t bytes, hp_error *error)
{
    uint8_t data[BUFFER_BYTES];
    if (!hp_input_read_all(&reader->input, at, data, bytes, error))
        return false;
    if (codec->unread_marker == HP_JPEG_EXIF_MARKER)
        return record_metadata(seen, reader, data, bytes, error);
    seen->declares_more |= starts_with(data, bytes, "MPF") ||
                           starts_with(data, bytes, "urn:iso:std:iso:ts:21496:-1"); /* a gain map */
    if (!starts_with(data, bytes, "ICC_PROFILE") || seen->profile_pieces == MAX_PROFILE_PIECES)
        return true;
    seen->profile_pieces++;
    seen->profile_bytes += bytes - PROFILE_PREFIX_BYTES;
    if (seen->profile_bytes > HP_MAX_PROFILE_BYTES)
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

/* Counts the scans, and moves `at` to the marker that ends the image, or else to the input's end.
 * If the input ends inside a segment, or goes on only with zeros, sets `cut_at` to its start. */
static bool skim_scans(hp_input *input, int64_t *at, int64_t *cut_at, hp_error *error)
{
    hp_range last_segment = {0, 0};
    int64_t nonzero_end = 0;
    for (int scans = 1;;) {
        uint8_t bytes[BUFFER_BYTES];
        int64_t got = hp_input_read(input, *at, bytes, sizeof bytes, error), i = 0;
        if (got < 0)
            return false;
        int64_t nonzero = got;
        while (nonzero > 0 && bytes[nonzero - 1] == 0)
            nonzero--;
        if (nonzero > 0)
            nonzero_end = *at + nonzero;
        if (got < 2) {
            if (last_segment.end > nonzero_end)
                *cut_at = last_segment.first;
            *at = hp_input_size(input, *at + got, error);
            return *at >= 0;
        }
        int64_t end = got == sizeof bytes ? got - 3 : got - 1;
        for (const uint8_t *mark; i < end && (mark = memchr(bytes + i, 0xff, end - i));) {
            i = mark - bytes;
            if (mark[1] == JPEG_EOI) {
                *at += i;
                return true;
            }
            if (mark[1] == HP_JPEG_SCAN_MARKER && ++scans > MAX_SCANS)
                return hp_fail(error, "the JPEG has over the limit of %d scans; encode it again",
                               MAX_SCANS);
            if (mark[1] < 0xc0 || mark[1] == 0xff || (mark[1] >= JPEG_RST0 && mark[1] < JPEG_EOI)) {
                i++; /* it has no length */
                continue;
            }
            int64_t length = 2 + hp_max(i + 3 < got ? mark[2] << 8 | mark[3] : 0, 2);
            last_segment = (hp_range){*at + i, *at + i + length};
            i += length;
        }
        *at += hp_max(i, end);
    }
}

bool hp_jpeg_check_scans(hp_reader *reader, j_decompress_ptr codec, int64_t at, int64_t *end,
                         hp_error *error)
{
    /* Huffman coding spends at least a bit on each block; arithmetic coding may spend none. */
    const jpeg_component_info *first = &codec->comp_info[0];
    int64_t blocks = (int64_t)first->width_in_blocks * first->height_in_blocks;
    int64_t least = at + (codec->arith_code ? 0 : blocks / 8), reached = at;
    *end = INT64_MAX;
    /* A file of several scans is decoded whole, into memory, before its first row. Skimming it
     * refuses a bad one before that cost. */
    if (!jpeg_has_multiple_scans(codec))
        reached = hp_input_size(&reader->input, least, error);
    else if (!skim_scans(&reader->input, &reached, end, error))
        return false;
    return reached >= least || (reached >= 0 && hp_reader_accept_cut(reader, HP_TRUNCATED, error));
}
