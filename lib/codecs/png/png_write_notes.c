#include "codecs/png/png_write_notes.h"

#include <math.h>
#include <zlib.h>

#include "codecs/codecs.h"
#include "codecs/png/png_read_notes.h"

bool hp_png_prepare_notes(hp_png_output_notes *notes, const hp_writer *writer, hp_error *error)
{
    const hp_colour *colour = writer->colour;
    *notes = (hp_png_output_notes){.colour = colour};
    if (!hp_writer_metadata(writer, &notes->metadata, error))
        return false;
    if (!colour->profile)
        return true;
    /* This leaves out the padding that may follow a profile in a JPEG. */
    uLong bytes = hp_profile_length(colour->profile, colour->profile_bytes);
    if (!bytes) {
        hp_warn(writer->warnings, HP_PROFILE_LEFT_OUT);
        return true;
    }
    notes->packed_bytes = compressBound(bytes);
    notes->packed_profile = hp_arena_alloc(writer->arena, (int64_t)notes->packed_bytes, 1, error);
    return notes->packed_profile &&
           (compress(notes->packed_profile, &notes->packed_bytes, colour->profile, bytes) == Z_OK ||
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

void hp_png_write_notes(png_structp png, const hp_png_output_notes *notes)
{
    /* Each is a keyword, then fields that are zero or empty. */
    static const char profile_head[] = "ICC profile\0", xmp_head[] = HP_PNG_XMP_KEYWORD "\0\0\0\0";
    const hp_colour *colour = notes->colour;
    const hp_metadata *metadata = &notes->metadata;
    write_chunk(png, "iCCP", profile_head, sizeof profile_head, notes->packed_profile,
                notes->packed_bytes);
    for (const hp_colour_chunk *chunk = colour->chunks;
         chunk < colour->chunks + colour->chunk_count; chunk++)
        write_chunk(png, chunk->name, NULL, 0, chunk->data, chunk->bytes);
    if (metadata->resolution.x > 0)
        write_resolution(png, metadata->resolution);
    write_chunk(png, "eXIf", NULL, 0, metadata->exif, metadata->exif_bytes);
    write_chunk(png, "iTXt", xmp_head, sizeof xmp_head, metadata->xmp, metadata->xmp_bytes);
}
