#include "codecs/png/png_write_metadata.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "codecs/captions.h"
#include "codecs/colour/profile.h"
#include "codecs/png/png_read_text.h"

/* A raw profile is a line each of nothing, its kind and its length, and then lines of digits. */
static bool prepare_iptc(hp_png_output_chunks *chunks, hp_arena *arena, hp_error *error)
{
    enum { LINE_BYTES = 36, HEAD_ROOM = 32 };
    static const char digits[] = "0123456789abcdef";
    hp_bytes resource;
    if (!hp_photoshop_wrap_iptc(chunks->metadata.iptc, &resource, arena, error))
        return false;
    if (!resource.data)
        return true;
    char *text = hp_arena_alloc(arena, HEAD_ROOM + 3 * resource.size, 1, error);
    if (!text)
        return false;
    int64_t size = snprintf(text, HEAD_ROOM, "\niptc\n%8" PRId64 "\n", resource.size);
    for (int64_t i = 0; i < resource.size; i++) {
        text[size++] = digits[resource.data[i] >> 4];
        text[size++] = digits[resource.data[i] & 15];
        if ((i + 1) % LINE_BYTES == 0 || i + 1 == resource.size)
            text[size++] = '\n';
    }
    chunks->iptc_text = (hp_bytes){(const uint8_t *)text, size};
    return true;
}

bool hp_png_prepare_metadata(hp_png_output_chunks *chunks, const hp_writer *writer, hp_error *error)
{
    const hp_colour *colour = &writer->description.colour;
    *chunks = (hp_png_output_chunks){.colour = colour};
    if (!hp_writer_metadata(writer, &chunks->metadata, error) ||
        !prepare_iptc(chunks, writer->arena, error))
        return false;
    if (!colour->profile.data)
        return true;
    /* This leaves out the padding that may follow a profile in a JPEG. */
    uLong bytes = hp_profile_length(colour->profile.data, colour->profile.size);
    if (!bytes) {
        hp_warn(writer->warnings, HP_PROFILE_LEFT_OUT);
        return true;
    }
    chunks->packed_bytes = compressBound(bytes);
    chunks->packed_profile = hp_arena_alloc(writer->arena, (int64_t)chunks->packed_bytes, 1, error);
    return chunks->packed_profile && (compress(chunks->packed_profile, &chunks->packed_bytes,
                                               colour->profile.data, bytes) == Z_OK ||
                                      hp_fail_memory(error, "out of memory encoding the PNG"));
}

/* Writes a chunk of `head` and `data`, if there is `data`. */
static void write_chunk(png_structp png, const char *name, const char *head, size_t head_bytes,
                        const uint8_t *data, size_t bytes)
{
    if (!data)
        return;
    png_write_chunk_start(png, (png_const_bytep)name, (png_uint_32)(head_bytes + bytes));
    png_write_chunk_data(png, (png_const_bytep)head, head_bytes);
    png_write_chunk_data(png, data, bytes);
    png_write_chunk_end(png);
}

static void write_resolution(png_structp png, hp_resolution resolution)
{
    uint8_t data[9] = {[8] = resolution.in_inches ? PNG_RESOLUTION_METER : PNG_RESOLUTION_UNKNOWN};
    /* A bare ratio that is not of whole numbers is scaled up, so that rounding keeps it. */
    bool whole = resolution.x == round(resolution.x) && resolution.y == round(resolution.y);
    double unit = resolution.in_inches ? HP_METRES_PER_INCH
                  : whole              ? 1
                                       : fmax(resolution.x, resolution.y) / PNG_FP_1;
    for (size_t i = 0; i < 2; i++) {
        double pixels = round((i ? resolution.y : resolution.x) / unit);
        png_save_uint_32(data + 4 * i, (png_uint_32)fmin(fmax(pixels, 1), PNG_UINT_31_MAX));
    }
    write_chunk(png, "pHYs", NULL, 0, data, sizeof data);
}

static void save_fixed(uint8_t *to, double value)
{
    png_save_uint_32(to, (png_uint_32)llround(value * PNG_FP_1));
}

static void write_colour(png_structp png, const hp_colour *colour)
{
    const hp_chromaticities *stated = &colour->chromaticities;
    const float *points[] = {stated->white, stated->red, stated->green, stated->blue};
    uint8_t data[32];
    save_fixed(data, colour->gamma);
    if (colour->gamma > 0)
        write_chunk(png, "gAMA", NULL, 0, data, 4);
    for (size_t i = 0; i < 8; i++)
        save_fixed(data + 4 * i, points[i / 2][i % 2]);
    if (stated->white[1] > 0)
        write_chunk(png, "cHRM", NULL, 0, data, 32);
    if (colour->says_srgb)
        write_chunk(png, "sRGB", NULL, 0, &colour->intent, 1);
    const uint8_t codes[] = {colour->primaries, colour->transfer, 0, !colour->narrow_range};
    if (colour->transfer)
        write_chunk(png, "cICP", NULL, 0, codes, sizeof codes);
}

/* Whether the text has letters beyond ASCII, all in the form of UTF-8. Others are Latin-1. */
static bool needs_utf8(const char *text)
{
    bool beyond = false;
    for (const uint8_t *at = (const uint8_t *)text; *at;) {
        uint8_t first = *at++;
        if (first < 0x80)
            continue;
        if (first < 0xc2 || first > 0xf4)
            return false;
        for (int more = first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3; more > 0; more--)
            if ((*at++ & 0xc0) != 0x80)
                return false;
        beyond = true;
    }
    return beyond;
}

/* Writes the chunk of a time, unless `text` is none. */
static bool write_time(png_structp png, const char *text)
{
    uint8_t data[HP_PNG_TIME_BYTES];
    const char *at = text;
    for (const char *end = "--T::Z", *first = end; *end; end++) {
        char *after;
        unsigned long number = strtoul(at, &after, 10);
        if (after == at || *after != *end)
            return false;
        if (end == first)
            data[0] = (uint8_t)(number >> 8);
        data[1 + end - first] = (uint8_t)number;
        at = after + 1;
    }
    write_chunk(png, "tIME", NULL, 0, data, sizeof data);
    return true;
}

static void write_comments(png_structp png, hp_bytes comments)
{
    enum { EMPTY_FIELDS = 4 }; /* an iTXt has these after its keyword */
    bool has_time = false;
    for (const char *keyword, *text; hp_comment_next(&comments, &keyword, &text);) {
        if (!has_time && strcmp(keyword, HP_PNG_TIME_KEYWORD) == 0 && write_time(png, text)) {
            has_time = true;
            continue;
        }
        char head[HP_PNG_MAX_KEYWORD_BYTES + EMPTY_FIELDS] = {0};
        snprintf(head, HP_PNG_MAX_KEYWORD_BYTES, "%s", keyword);
        bool utf8 = needs_utf8(text);
        write_chunk(png, utf8 ? "iTXt" : "tEXt", head, strlen(head) + 1 + (utf8 ? EMPTY_FIELDS : 0),
                    (const uint8_t *)text, strlen(text));
    }
}

void hp_png_write_metadata(png_structp png, const hp_png_output_chunks *chunks)
{
    /* Each is a keyword, then fields that are zero or empty. */
    static const char profile_head[] = "ICC profile\0", xmp_head[] = HP_PNG_XMP_KEYWORD "\0\0\0\0";
    static const char iptc_head[] = HP_PNG_RAW_PROFILE "iptc";
    const hp_colour *colour = chunks->colour;
    const hp_metadata *metadata = &chunks->metadata;
    write_chunk(png, "iCCP", profile_head, sizeof profile_head, chunks->packed_profile,
                chunks->packed_bytes);
    write_colour(png, colour);
    if (metadata->resolution.x > 0)
        write_resolution(png, metadata->resolution);
    write_chunk(png, "eXIf", NULL, 0, metadata->exif.data, metadata->exif.size);
    write_chunk(png, "iTXt", xmp_head, sizeof xmp_head, metadata->xmp.data, metadata->xmp.size);
    write_chunk(png, "tEXt", iptc_head, sizeof iptc_head, chunks->iptc_text.data,
                chunks->iptc_text.size);
    write_comments(png, metadata->text);
}
