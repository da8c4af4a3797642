#include "io/png_chunks.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

#include "io/codecs.h"

enum {
    MAX_EXIF_BYTES = 64 << 10, /* all that libexif looks at */
    DEFLATE_MAX_RATIO = 1032,
    FIELD_BYTES = 4, /* of a chunk's length, of its name and of its checksum */
};

typedef struct {
    char name[FIELD_BYTES + 1];
    int64_t at, bytes; /* of its data */
} chunk_place;

static bool is(const chunk_place *chunk, const char *name)
{
    return strcmp(chunk->name, name) == 0;
}

/* Moves on to the next chunk. */
static bool advance(hp_input *input, chunk_place *chunk, hp_error *error)
{
    uint8_t head[2 * FIELD_BYTES];
    int64_t at = chunk->at + chunk->bytes + FIELD_BYTES;
    if (!hp_input_read_all(input, at, head, sizeof head, error))
        return false;
    *chunk = (chunk_place){.at = at + (int64_t)sizeof head, .bytes = png_get_uint_32(head)};
    memcpy(chunk->name, head + FIELD_BYTES, FIELD_BYTES);
    /* A download that stopped may leave the rest of the file as zeros. */
    return strspn(chunk->name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz") ==
               FIELD_BYTES ||
           hp_fail(error, "the PNG is truncated or corrupt (a chunk has no name); copy it again");
}

/* `data` takes the checksum too. libpng warns of a damaged chunk when it gets there. */
static bool read_chunk(hp_input *input, const chunk_place *chunk, uint8_t *data, bool *intact,
                       hp_error *error)
{
    if (!hp_input_read_all(input, chunk->at, data, chunk->bytes + FIELD_BYTES, error))
        return false;
    uLong checksum = crc32(0, (const Bytef *)chunk->name, FIELD_BYTES);
    *intact = crc32(checksum, data, (uInt)chunk->bytes) == png_get_uint_32(data + chunk->bytes);
    return true;
}

static bool note_exif(hp_reader *reader, const chunk_place *chunk, hp_error *error)
{
    uint8_t data[MAX_EXIF_BYTES + FIELD_BYTES];
    chunk_place start = *chunk;
    start.bytes = hp_min(chunk->bytes, MAX_EXIF_BYTES);
    bool intact;
    if (!read_chunk(&reader->input, &start, data, &intact, error))
        return false;
    return (!intact && start.bytes == chunk->bytes) ||
           hp_exif_orientation(data, start.bytes, &reader->orientation, error);
}

static bool note_colour(hp_reader *reader, const chunk_place *chunk, hp_error *error)
{
    hp_colour *colour = &reader->colour;
    int bytes = is(chunk, "gAMA") || is(chunk, "cICP")  ? 4
                : is(chunk, "cHRM")                     ? 32
                : is(chunk, "sRGB") && !colour->profile ? 1 /* a PNG may not hold both */
                                                        : -1;
    bool wanted = chunk->bytes == bytes;
    for (int i = 0; i < colour->chunk_count; i++)
        wanted &= !is(chunk, colour->chunks[i].name);
    uint8_t data[sizeof colour->chunks[0].data + FIELD_BYTES];
    if (wanted && !read_chunk(&reader->input, chunk, data, &wanted, error))
        return false;
    if (wanted) {
        hp_colour_chunk *kept = &colour->chunks[colour->chunk_count++];
        memcpy(kept->name, chunk->name, sizeof kept->name);
        memcpy(kept->data, data, bytes);
        kept->bytes = (uint8_t)bytes;
    }
    return true;
}

bool hp_png_skim_chunks(hp_reader *reader, int64_t sample_bytes, hp_error *error)
{
    chunk_place chunk = {.at = FIELD_BYTES}; /* the signature is as long as two fields */
    int64_t compressed = 0;
    bool has_exif = false;
    while (!is(&chunk, "IEND")) {
        if (!advance(&reader->input, &chunk, error))
            return false;
        if (is(&chunk, "IDAT")) {
            compressed += chunk.bytes;
        } else if (is(&chunk, "acTL")) {
            hp_warn(reader->warnings, "it is animated (APNG); only its default image is read");
        } else if (is(&chunk, "iCCP") && !reader->colour.profile && reader->options.to_srgb) {
            hp_warn(reader->warnings,
                    "its ICC profile is damaged or not for its channels, and is ignored");
        } else if (is(&chunk, "eXIf") && !has_exif) {
            has_exif = true;
            if (!note_exif(reader, &chunk, error))
                return false;
        } else if (!compressed && !note_colour(reader, &chunk, error)) {
            return false;
        }
    }
    return compressed * DEFLATE_MAX_RATIO >= sample_bytes ||
           hp_fail(error, "the PNG is truncated or corrupt (it has too little data for its size); "
                          "copy it again");
}
