#include "codecs/jpeg/jpeg_segments.h"

#include <string.h>

#include "codecs/captions.h"
#include "codecs/colour/profile.h"
#include "codecs/metadata/exif.h"
#include "codecs/metadata/xmp.h"

enum {
    MAX_PROFILE_PIECES = 256, /* they are numbered in a byte, so libjpeg finds this many damaged */
    PROFILE_PREFIX_BYTES = 14,
    ADOBE_MARKER = JPEG_APP0 + 14, /* libjpeg needs this one and the first */
};

bool hp_jpeg_wants_segments(const hp_reader *reader, int marker)
{
    if (marker == JPEG_COM || marker == HP_JPEG_PHOTOSHOP_MARKER)
        return reader->options.keep_metadata;
    return marker == HP_JPEG_EXIF_MARKER || marker == HP_JPEG_ICC_MARKER ||
           (reader->options.find_extras && marker > JPEG_APP0 && marker < JPEG_APP0 + 16 &&
            marker != ADOBE_MARKER);
}

static bool starts_with(hp_bytes segment, const char *text)
{
    return segment.size > (int64_t)strlen(text) &&
           memcmp(segment.data, text, strlen(text) + 1) == 0;
}

/* Where metadata is kept, adds what follows a segment's prefix to `kept`. */
static bool keep(hp_reader *reader, hp_bytes segment, int64_t prefix, hp_bytes *kept,
                 hp_error *error)
{
    return !reader->options.keep_metadata || segment.size <= prefix ||
           hp_bytes_append(kept, (hp_bytes){segment.data + prefix, segment.size - prefix},
                           reader->arena, error);
}

static bool record_exif(hp_jpeg_segments_seen *seen, hp_reader *reader, hp_bytes segment,
                        hp_error *error)
{
    hp_description *description = &reader->description;
    seen->has_exif = true;
    hp_exif_read(segment.data, segment.size, &description->orientation,
                 &description->metadata.resolution);
    return keep(reader, segment, sizeof HP_EXIF_PREFIX, &description->metadata.exif, error);
}

static bool record_xmp(hp_jpeg_segments_seen *seen, hp_reader *reader, hp_bytes segment,
                       bool extended, hp_error *error)
{
    if (hp_xmp_declares_more(segment.data, segment.size))
        seen->declared = "the gain map, depth map or video that follows its picture";
    if (extended)
        reader->extras = "its extended XMP, which may hold a depth map or another picture";
    if (extended && reader->options.keep_metadata)
        hp_warn(reader->warnings, "its extended XMP, which is past the first 64 KiB, is left out");
    if (extended || seen->has_xmp)
        return true;
    seen->has_xmp = true;
    return keep(reader, segment, sizeof HP_XMP_PREFIX, &reader->description.metadata.xmp, error);
}

static bool record_profile(hp_jpeg_segments_seen *seen, hp_reader *reader, j_decompress_ptr codec,
                           hp_bytes segment, hp_error *error)
{
    if (seen->profile_pieces == MAX_PROFILE_PIECES)
        return true;
    seen->profile_pieces++;
    seen->profile_bytes += segment.size - PROFILE_PREFIX_BYTES;
    if (seen->profile_bytes > HP_MAX_PROFILE_BYTES)
        return hp_profile_too_large(error);
    jpeg_saved_marker_ptr piece =
        hp_arena_alloc(reader->arena, 1, (int64_t)sizeof *piece + segment.size, error);
    if (!piece)
        return false;
    *piece = (struct jpeg_marker_struct){.next = codec->marker_list,
                                         .marker = HP_JPEG_ICC_MARKER,
                                         .data_length = (unsigned)segment.size,
                                         .data = memcpy(piece + 1, segment.data, segment.size)};
    codec->marker_list = piece;
    return true;
}

/* The index of an MPO is a small TIFF, with a tag that gives four numbers for each picture: its
 * kind, its bytes and two more. Ordinary photos use it too, for a preview or a gain map. A gain map
 * states no kind, but is much smaller than another view would be. */
static void record_index(hp_jpeg_segments_seen *seen, hp_reader *reader, hp_bytes segment)
{
    enum { PREFIX_BYTES = 4, LIST_TAG = 0xb002, NUMBERS = 4, UNSTATED = 0, FRAME = 2 };
    if (!seen->declared)
        seen->declared = "the further pictures of an MPO";
    hp_input input = {.fd = -1,
                      .memory = segment.data + PREFIX_BYTES,
                      .regular = true,
                      .size = segment.size - PREFIX_BYTES};
    hp_tiff_file index;
    hp_tiff_entry list;
    if (!hp_tiff_file_open(&index, &input, input.size) ||
        !hp_tiff_find_tag(&index, index.first, LIST_TAG, &list))
        return;
    list.type = HP_TIFF_LONG;
    list.count = hp_min(list.count, input.size) / hp_tiff_type_bytes(HP_TIFF_LONG);
    for (int64_t at = NUMBERS; at + NUMBERS <= list.count; at += NUMBERS) {
        int64_t kind = hp_tiff_number(&index, &list, at) >> 16 & 0xff;
        bool large = 2 * hp_tiff_number(&index, &list, at + 1) >= hp_tiff_number(&index, &list, 1);
        reader->unread_pictures |= kind == FRAME || (kind == UNSTATED && large);
    }
}

/* Photoshop's resources may go on from one segment to the next. */
static bool record_photoshop(hp_jpeg_segments_seen *seen, hp_reader *reader, hp_bytes segment,
                             hp_error *error)
{
    if (seen->photoshop.size <= HP_MAX_METADATA_BYTES)
        return keep(reader, segment, sizeof HP_JPEG_PHOTOSHOP_PREFIX, &seen->photoshop, error);
    hp_metadata_over_limit(reader, "IPTC");
    return true;
}

bool hp_jpeg_read_segment(hp_jpeg_segments_seen *seen, hp_reader *reader, j_decompress_ptr codec,
                          int64_t at, int64_t bytes, hp_error *error)
{
    if (!seen->buffer)
        seen->buffer = hp_arena_alloc(reader->arena, HP_JPEG_MAX_SEGMENT_BYTES, 1, error);
    if (!seen->buffer || !hp_input_read_all(&reader->input, at, seen->buffer, bytes, error))
        return false;
    hp_bytes segment = {seen->buffer, bytes};
    bool extended = starts_with(segment, "http://ns.adobe.com/xmp/extension/");
    switch (codec->unread_marker) {
    case JPEG_COM:
        return hp_comment_add(reader, HP_COMMENT_KEYWORD, segment, error);
    case HP_JPEG_EXIF_MARKER:
        if (starts_with(segment, "Exif") && !seen->has_exif)
            return record_exif(seen, reader, segment, error);
        if (extended || starts_with(segment, HP_XMP_PREFIX))
            return record_xmp(seen, reader, segment, extended, error);
        break;
    case HP_JPEG_ICC_MARKER:
        if (starts_with(segment, "ICC_PROFILE"))
            return record_profile(seen, reader, codec, segment, error);
        if (starts_with(segment, "urn:iso:std:iso:ts:21496:-1"))
            seen->declared = "its gain map";
        if (starts_with(segment, "MPF"))
            record_index(seen, reader, segment);
        break;
    case HP_JPEG_PHOTOSHOP_MARKER:
        if (starts_with(segment, HP_JPEG_PHOTOSHOP_PREFIX))
            return record_photoshop(seen, reader, segment, error);
        break;
    default:
        break;
    }
    seen->unknown_bytes += bytes;
    return true;
}

void hp_jpeg_end_segments(const hp_jpeg_segments_seen *seen, hp_reader *reader)
{
    reader->description.metadata.iptc = hp_photoshop_find_iptc(seen->photoshop);
    /* Most cameras leave a few notes of their own. More is data, such as a thermal camera's. */
    if (seen->unknown_bytes > HP_JPEG_MAX_SEGMENT_BYTES)
        reader->extras = "the data that a camera or a program has put in its header";
}
