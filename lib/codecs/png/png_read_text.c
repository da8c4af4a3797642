#include "codecs/png/png_read_text.h"

#include <ctype.h>
#include <stdio.h>

#include "codecs/captions.h"
#include "codecs/metadata/exif.h"
#include "codecs/png/png_inflate.h"

enum { HEAD_BYTES = 4 * HP_PNG_MAX_KEYWORD_BYTES };

static bool holds_text(const hp_png_chunk *chunk)
{
    return hp_png_chunk_is(chunk, "tEXt") || hp_png_chunk_is(chunk, "zTXt") ||
           hp_png_chunk_is(chunk, "iTXt");
}

/* After its keyword, zTXt has a byte on compression. iTXt has two, and then two more strings.
 * The text has no `data` if it is empty, damaged, or of a `size` over the limit. */
static bool load_text(hp_reader *reader, const hp_png_chunk *chunk, const char *head, int64_t limit,
                      hp_bytes *text, hp_error *error)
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
    *text = (hp_bytes){.size = chunk->bytes - start};
    if (text->size < 0)
        return true;
    if (compressed)
        return hp_inflate_piece(&reader->input, chunk->at + start, text->size, limit, reader->arena,
                                &text->data, &text->size, error);
    return text->size > limit ||
           (text->data = hp_reader_load(reader, chunk->at + start, text->size, error));
}

/* The value of a hexadecimal digit, or else -1. */
static int digit_of(uint8_t letter)
{
    if (!isxdigit(letter))
        return -1;
    return letter <= '9' ? letter - '0' : 10 + letter - (letter < 'a' ? 'A' : 'a');
}

/* A raw profile is a line each of nothing, its kind and its length, and then lines of digits. */
static bool decode_raw_profile(hp_bytes *text, hp_arena *arena, hp_error *error)
{
    uint8_t *bytes = hp_arena_zeroed(arena, text->size / 2 + 1, 1, error);
    if (!bytes)
        return false;
    int64_t lines = 0, length = 0, count = 0;
    for (const uint8_t *at = text->data; at < text->data + text->size; at++) {
        int digit = digit_of(*at);
        lines += *at == '\n';
        if (digit >= 0 && lines == 2) {
            length = hp_min(10 * length + digit, text->size);
        } else if (digit >= 0 && lines > 2) {
            bytes[count / 2] = (uint8_t)(bytes[count / 2] << 4 | digit);
            count++;
        }
    }
    *text = (hp_bytes){length > 0 && count == 2 * length ? bytes : NULL, length};
    return true;
}

static bool record_time(hp_reader *reader, const hp_png_chunk *chunk, hp_error *error)
{
    uint8_t data[HP_PNG_TIME_BYTES];
    if (!hp_input_read_all(&reader->input, chunk->at, data, sizeof data, error))
        return false;
    char text[32];
    int bytes = snprintf(text, sizeof text, HP_PNG_TIME_FORMAT, 256u * data[0] + data[1], data[2],
                         data[3], data[4], data[5], data[6]);
    return hp_comment_add(reader, HP_PNG_TIME_KEYWORD, (hp_bytes){(uint8_t *)text, bytes}, error);
}

typedef enum { COMMENT, XMP, EXIF, IPTC, NOTHING } content;

/* What a chunk with that keyword adds to what is known. */
static content content_of(const char *keyword, const hp_png_chunks_seen *seen,
                          const hp_metadata *metadata)
{
    bool raw = strncmp(keyword, HP_PNG_RAW_PROFILE, strlen(HP_PNG_RAW_PROFILE)) == 0;
    const char *kind = raw ? keyword + strlen(HP_PNG_RAW_PROFILE) : "";
    if (strcmp(keyword, HP_PNG_XMP_KEYWORD) == 0 || strcmp(kind, "xmp") == 0)
        return seen->has_xmp ? NOTHING : XMP;
    if (strcmp(kind, "exif") == 0 || strcmp(kind, "APP1") == 0)
        return seen->has_exif || seen->has_exif_text ? NOTHING : EXIF;
    if (strcmp(kind, "iptc") == 0 || strcmp(kind, "8bim") == 0)
        return metadata->iptc.data ? NOTHING : IPTC;
    return raw || !keyword[0] || strlen(keyword) >= HP_PNG_MAX_KEYWORD_BYTES ? NOTHING : COMMENT;
}

bool hp_png_read_text(hp_png_chunks_seen *seen, hp_reader *reader, const hp_png_chunk *chunk,
                      hp_error *error)
{
    static const char *const titles[] = {"text", "XMP", "EXIF", "IPTC"};
    enum { IPTC_MARKER = 0x1c, MOST_TEXT_BYTES = 4 * HP_MAX_METADATA_BYTES };
    hp_metadata *metadata = &reader->description.metadata;
    if (!reader->options.keep_metadata)
        return true;
    if (hp_png_chunk_is(chunk, "tIME") && chunk->bytes == HP_PNG_TIME_BYTES)
        return record_time(reader, chunk, error);
    if (!holds_text(chunk))
        return true;
    char head[HEAD_BYTES + 2] = {0}; /* starts with the keyword */
    if (!hp_input_read_all(&reader->input, chunk->at, head, hp_min(chunk->bytes, HEAD_BYTES),
                           error))
        return false;
    content kind = content_of(head, seen, metadata);
    if (kind == NOTHING)
        return true;
    seen->has_xmp |= kind == XMP;
    seen->has_exif_text |= kind == EXIF;

    /* Many small chunks could each inflate to the limit, so their sum has one too. */
    int64_t limit = hp_clamp(MOST_TEXT_BYTES - seen->text_bytes, 0, HP_MAX_METADATA_BYTES);
    hp_bytes text;
    if (!load_text(reader, chunk, head, limit, &text, error))
        return false;
    seen->text_bytes += hp_max(text.size, 0);
    if (text.size > limit) {
        hp_metadata_over_limit(reader, titles[kind]);
        return true;
    }
    if (kind == COMMENT && (text.data || text.size == 0))
        return hp_comment_add(reader, head, text, error);
    if (text.data && strcmp(head, HP_PNG_XMP_KEYWORD) != 0 &&
        !decode_raw_profile(&text, reader->arena, error))
        return false;
    if (!text.data) {
        hp_warn(reader->warnings, "its %s is damaged, and is left out", titles[kind]);
    } else if (kind == XMP) {
        metadata->xmp = text;
    } else if (kind == IPTC) {
        metadata->iptc = text.data[0] == IPTC_MARKER ? text : hp_photoshop_find_iptc(text);
    } else {
        metadata->exif = hp_exif_without_prefix(text);
    }
    return true;
}
