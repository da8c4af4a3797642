#include "codecs/png/png_write_metadata.h"

#include <math.h>
#include <zlib.h>

#include "codecs/colour/profile.h"
#include "codecs/png/png_read_metadata.h"

bool hp_png_prepare_metadata(hp_png_output_chunks *chunks, const hp_writer *writer, hp_error *error)
{
    const hp_colour *colour = &writer->description.colour;
    *chunks = (hp_png_output_chunks){.colour = colour};
    if (!hp_writer_metadata(writer, &chunks->metadata, error))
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
    for (size_t i = 0; i < 2; i++) {
        double pixels = i ? resolution.y : resolution.x;
        pixels = round(resolution.in_inches ? pixels / HP_METRES_PER_INCH : pixels);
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

void hp_png_write_metadata(png_structp png, const hp_png_output_chunks *chunks)
{
    /* Each is a keyword, then fields that are zero or empty. */
    static const char profile_head[] = "ICC profile\0", xmp_head[] = HP_PNG_XMP_KEYWORD "\0\0\0\0";
    const hp_colour *colour = chunks->colour;
    const hp_metadata *metadata = &chunks->metadata;
    write_chunk(png, "iCCP", profile_head, sizeof profile_head, chunks->packed_profile,
                chunks->packed_bytes);
    write_colour(png, colour);
    if (metadata->resolution.x > 0)
        write_resolution(png, metadata->resolution);
    write_chunk(png, "eXIf", NULL, 0, metadata->exif.data, metadata->exif.size);
    write_chunk(png, "iTXt", xmp_head, sizeof xmp_head, metadata->xmp.data, metadata->xmp.size);
}
