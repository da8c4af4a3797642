#include "codecs/png/png_read_text.h"

#include <ctype.h>

#include "codecs/metadata/exif.h"
#include "codecs/png/png_inflate.h"

/* ImageMagick, GIMP and Exiv2 write this, and a kind, as the keyword of a block in hexadecimal. */
#define RAW_PROFILE "Raw profile type "

enum { HEAD_BYTES = 4 * HP_PNG_MAX_KEYWORD_BYTES };

typedef struct {
    const uint8_t *data; /* NULL if it is damaged or too large */
    int64_t bytes;
} block;

static bool holds_text(const hp_png_chunk *chunk)
{
    return hp_png_chunk_is(chunk, "tEXt") || hp_png_chunk_is(chunk, "zTXt") ||
           hp_png_chunk_is(chunk, "iTXt");
}

/* After its keyword, zTXt has a byte on compression. iTXt has two, and then two more strings. */
static bool load_text(hp_reader *reader, const hp_png_chunk *chunk, const char *head, block *text,
                      hp_error *error)
{
    int64_t start = (int64_t)strlen(head) + 1;
    bool compressed = hp_png_chunk_is(chunk, "zTXt");
    if (hp_png_chunk_is(chunk, "iTXt")) {
        compressed = head[start];
        start += 2;
        for (int strings = 0; strings < 2 && start < HEAD_BYTES; start++)
            strings += head[start] == 0;
    } else {
        start += compressed;
    }
    *text = (block){.bytes = chunk->bytes - start};
    if (text->bytes < 0)
        return true;
    if (compressed)
        return hp_inflate_piece(&reader->input, chunk->at + start, text->bytes,
                                HP_MAX_METADATA_BYTES, reader->arena, &text->data, &text->bytes,
                                error);
    if (text->bytes > HP_MAX_METADATA_BYTES)
        return true;
    uint8_t *copy = hp_arena_alloc(reader->arena, text->bytes + 1, 1, error);
    text->data = copy;
    return copy && hp_input_read_all(&reader->input, chunk->at + start, copy, text->bytes, error);
}

/* The value of a hexadecimal digit, or else -1. */
static int digit_of(uint8_t letter)
{
    if (!isxdigit(letter))
        return -1;
    return letter <= '9' ? letter - '0' : 10 + letter - (letter < 'a' ? 'A' : 'a');
}

/* A raw profile is a line each of nothing, its kind and its length, and then lines of digits. */
static bool decode_raw_profile(block *text, hp_arena *arena, hp_error *error)
{
    uint8_t *bytes = hp_arena_zeroed(arena, text->bytes / 2 + 1, 1, error);
    if (!bytes)
        return false;
    int64_t lines = 0, length = 0, count = 0;
    for (const uint8_t *at = text->data; at < text->data + text->bytes; at++) {
        int digit = digit_of(*at);
        lines += *at == '\n';
        if (digit >= 0 && lines == 2) {
            length = hp_min(10 * length + digit, text->bytes);
        } else if (digit >= 0 && lines > 2) {
            bytes[count / 2] = (uint8_t)(bytes[count / 2] << 4 | digit);
            count++;
        }
    }
    *text = (block){length > 0 && count == 2 * length ? bytes : NULL, length};
    return true;
}

bool hp_png_read_text(hp_png_chunks_seen *seen, hp_reader *reader, const hp_png_chunk *chunk,
                      hp_error *error)
{
    if (!reader->options.keep_metadata || !holds_text(chunk))
        return true;
    char head[HEAD_BYTES + 1] = {0}; /* starts with the keyword */
    if (!hp_input_read_all(&reader->input, chunk->at, head, hp_min(chunk->bytes, HEAD_BYTES),
                           error))
        return false;
    bool plain = strcmp(head, HP_PNG_XMP_KEYWORD) == 0;
    bool xmp = plain || strcmp(head, RAW_PROFILE "xmp") == 0;
    bool exif = strcmp(head, RAW_PROFILE "exif") == 0 || strcmp(head, RAW_PROFILE "APP1") == 0;
    if (xmp ? seen->has_xmp : !exif || seen->has_exif || seen->has_exif_text)
        return true;
    seen->has_xmp |= xmp;
    seen->has_exif_text |= exif;

    block text;
    if (!load_text(reader, chunk, head, &text, error) ||
        (text.data && !plain && !decode_raw_profile(&text, reader->arena, error)))
        return false;
    hp_metadata *metadata = &reader->description.metadata;
    if (!text.data) {
        hp_warn(reader->warnings, "its %s is damaged or over the limit of %d MiB, and is left out",
                xmp ? "XMP" : "EXIF", HP_MAX_METADATA_BYTES >> 20);
    } else if (xmp) {
        metadata->xmp.data = text.data;
        metadata->xmp.size = text.bytes;
    } else {
        int64_t prefix = hp_exif_prefix_bytes(text.data, text.bytes);
        metadata->exif.data = text.data + prefix;
        metadata->exif.size = text.bytes - prefix;
    }
    return true;
}
