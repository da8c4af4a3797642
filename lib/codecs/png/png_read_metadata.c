#include "codecs/png/png_read_metadata.h"

#include <png.h>

#include "codecs/captions.h"
#include "codecs/colour/profile.h"
#include "codecs/metadata/exif.h"
#include "codecs/png/png_inflate.h"

static bool record_exif(hp_reader *reader, const hp_png_chunk *chunk, hp_error *error)
{
    hp_description *description = &reader->description;
    int64_t bytes = hp_min(chunk->bytes, HP_MAX_METADATA_BYTES);
    uint8_t *data = hp_reader_load(reader, chunk->at, bytes, error);
    if (!data)
        return false;
    hp_exif_read(data, bytes, &description->orientation, &description->metadata.resolution);
    if (reader->options.keep_metadata && bytes < chunk->bytes)
        hp_metadata_over_limit(reader, "EXIF");
    else if (reader->options.keep_metadata)
        description->metadata.exif = hp_exif_without_prefix((hp_bytes){data, bytes});
    return true;
}

static bool record_resolution(hp_reader *reader, const hp_png_chunk *chunk, hp_error *error)
{
    uint8_t data[9]; /* pixels per unit across and down, and the unit */
    if (chunk->bytes != sizeof data)
        return true;
    if (!hp_input_read_all(&reader->input, chunk->at, data, sizeof data, error))
        return false;
    bool metric = data[8] == PNG_RESOLUTION_METER;
    double scale = metric ? HP_METRES_PER_INCH : 1;
    hp_resolution_offer(
        &reader->description.metadata.resolution,
        (hp_resolution){png_get_uint_32(data) * scale, png_get_uint_32(data + 4) * scale, metric});
    return true;
}

/* An iCCP chunk holds a keyword, a zero for the method of compression, and the profile. */
static bool record_profile(hp_reader *reader, const hp_png_chunk *chunk, hp_error *error)
{
    hp_colour *colour = &reader->description.colour;
    char head[HP_PNG_MAX_KEYWORD_BYTES + 1];
    int64_t bytes = hp_min(chunk->bytes, sizeof head);
    if (!hp_input_read_all(&reader->input, chunk->at, head, bytes, error))
        return false;
    int64_t start = (int64_t)strnlen(head, bytes) + 2, size = 0;
    const uint8_t *profile = NULL;
    if (start <= bytes &&
        !hp_inflate_piece(&reader->input, chunk->at + start, chunk->bytes - start,
                          HP_MAX_PROFILE_BYTES, reader->arena, &profile, &size, error))
        return false;
    if (size > HP_MAX_PROFILE_BYTES)
        return hp_profile_too_large(error);
    hp_profile_set(colour, profile, profile ? size : 0);
    colour->says_srgb &= !colour->profile.data; /* a PNG may not hold both */
    return true;
}

static bool is_new(const hp_png_chunk *chunk, const char *name, int bytes, bool known)
{
    return hp_png_chunk_is(chunk, name) && chunk->bytes == bytes && !known;
}

/* The first of each kind holds. */
static bool record_colour(hp_reader *reader, const hp_png_chunk *chunk, hp_error *error)
{
    hp_colour *colour = &reader->description.colour;
    hp_chromaticities *stated = &colour->chromaticities;
    uint8_t data[32];
    if (chunk->bytes > (int64_t)sizeof data)
        return true;
    if (!hp_input_read_all(&reader->input, chunk->at, data, chunk->bytes, error))
        return false;
    if (is_new(chunk, "gAMA", 4, colour->gamma > 0)) {
        colour->gamma = png_get_uint_32(data) / (double)PNG_FP_1;
    } else if (is_new(chunk, "cHRM", 32, stated->white[1] > 0)) {
        float *points[] = {stated->white, stated->red, stated->green, stated->blue};
        for (size_t i = 0; i < 8; i++)
            points[i / 2][i % 2] = (float)(png_get_int_32(data + 4 * i) / (double)PNG_FP_1);
    } else if (is_new(chunk, "sRGB", 1, colour->says_srgb || colour->profile.data)) {
        colour->says_srgb = true;
        colour->intent = data[0];
    } else if (is_new(chunk, "cICP", 4, colour->transfer) && data[0] && data[1] && !data[2]) {
        colour->primaries = data[0];
        colour->transfer = data[1];
        colour->narrow_range = !data[3];
    }
    return true;
}

static void record_extras(hp_png_chunks_seen *seen, hp_reader *reader, const hp_png_chunk *chunk)
{
    enum { MOST_NOTE_BYTES = 64 << 10 }; /* more is data, such as an editor's layers */
    if (hp_png_chunk_is(chunk, "fdAT")) {
        reader->extras = "the frames of its animation";
        reader->unread_pictures = true;
        hp_warn(reader->warnings, "it is animated (APNG); only its default image is read");
    } else if (hp_png_chunk_is(chunk, "gdAT")) {
        reader->extras = "its gain map";
    } else if (hp_png_chunk_is(chunk, "pCAL") || hp_png_chunk_is(chunk, "sCAL")) {
        reader->extras = "its calibration";
    } else if (!strstr("eXIf iCCP tEXt zTXt iTXt fcTL", chunk->name)) {
        seen->unknown_bytes += chunk->bytes;
        if (seen->unknown_bytes > MOST_NOTE_BYTES && !reader->extras)
            reader->extras = "the data that a program has put in chunks of its own";
    }
}

bool hp_png_read_metadata(hp_png_chunks_seen *seen, hp_reader *reader, const hp_png_chunk *chunk,
                          hp_error *error)
{
    record_extras(seen, reader, chunk);
    if (hp_png_chunk_is(chunk, "eXIf") && !seen->has_exif) {
        seen->has_exif = true;
        return record_exif(reader, chunk, error);
    }
    if (hp_png_chunk_is(chunk, "iCCP") && !seen->has_profile) {
        seen->has_profile = true;
        reader->description.colour.profile_unusable = seen->after_pixels;
        return seen->after_pixels || record_profile(reader, chunk, error);
    }
    if (hp_png_chunk_is(chunk, "pHYs"))
        return record_resolution(reader, chunk, error);
    return seen->after_pixels || record_colour(reader, chunk, error);
}
