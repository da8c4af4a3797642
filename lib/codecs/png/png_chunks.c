#include "codecs/png/png_chunks.h"

#include <png.h>

#include "codecs/png/png_inflate.h"
#include "codecs/png/png_read_metadata.h"
#include "codecs/png/png_read_text.h"
#include "codecs/table.h"

enum { FIELD_BYTES = HP_PNG_FIELD_BYTES, BUFFER_BYTES = 16 << 10 };

/* The signature is as long as two fields, so it passes for the end of a chunk. */
static const hp_png_chunk before_first_chunk = {.at = FIELD_BYTES};

static int64_t end_of(const hp_png_chunk *chunk)
{
    return chunk->at + chunk->bytes + FIELD_BYTES;
}

/* Moves on to the next chunk. Past the end of the input, that is one with no name. */
static bool advance(hp_input *input, hp_png_chunk *chunk, hp_error *error)
{
    uint8_t head[2 * FIELD_BYTES] = {0};
    int64_t at = end_of(chunk);
    if (hp_input_read(input, at, head, sizeof head, error) < 0)
        return false;
    *chunk = (hp_png_chunk){.at = at + (int64_t)sizeof head, .bytes = png_get_uint_32(head)};
    memcpy(chunk->name, head + FIELD_BYTES, FIELD_BYTES);
    return true;
}

static bool has_name(const hp_png_chunk *chunk)
{
    return strspn(chunk->name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz") ==
           FIELD_BYTES;
}

static bool check_sum(hp_input *input, const hp_png_chunk *chunk, bool *intact, hp_error *error)
{
    uint8_t data[BUFFER_BYTES];
    uLong checksum = crc32(0, (const Bytef *)chunk->name, FIELD_BYTES);
    for (int64_t done = 0; done < chunk->bytes; done += BUFFER_BYTES) {
        int64_t bytes = hp_min(chunk->bytes - done, BUFFER_BYTES);
        if (!hp_input_read_all(input, chunk->at + done, data, bytes, error))
            return false;
        checksum = crc32(checksum, data, (uInt)bytes);
    }
    if (!hp_input_read_all(input, chunk->at + chunk->bytes, data, FIELD_BYTES, error))
        return false;
    *intact = checksum == png_get_uint_32(data);
    return true;
}

/* libpng checks the chunks that every decoder needs, whose names start with a capital. */
static bool read_optional_chunk(hp_png_chunks_seen *seen, hp_reader *reader,
                                const hp_png_chunk *chunk, hp_error *error)
{
    bool intact;
    if (!check_sum(&reader->input, chunk, &intact, error))
        return false;
    if (intact)
        return hp_png_read_metadata(seen, reader, chunk, error) &&
               hp_png_read_text(seen, reader, chunk, error);
    if (hp_png_chunk_is(chunk, "tRNS"))
        return hp_fail(error, "the PNG is corrupt (tRNS: CRC error); copy or export it again");
    hp_warn(reader->warnings, "a damaged chunk is ignored (%s: CRC error)", chunk->name);
    return true;
}

/* A download that stopped may leave the rest of the file as zeros. */
static bool trim_zeros(hp_input *input, int64_t *end, hp_error *error)
{
    for (int64_t left = 0; left == 0 && *end > 0;) {
        uint8_t data[BUFFER_BYTES];
        left = hp_min(*end, BUFFER_BYTES);
        if (!hp_input_read_all(input, *end - left, data, left, error))
            return false;
        for (; left > 0 && data[left - 1] == 0; left--)
            --*end;
    }
    return true;
}

/* `chunk` is the first that has no name, or that runs past the input's end. */
static bool record_cut(hp_reader *reader, const hp_png_chunk *chunk, hp_png_extent *extent,
                       hp_error *error)
{
    bool garbled = !has_name(chunk) && extent->end >= chunk->at;
    const char *cause =
        garbled ? "the PNG is truncated or corrupt (a chunk has no name)" : HP_TRUNCATED;
    if (!extent->compressed)
        return hp_fail(error, "%s; copy or download it again", cause);
    extent->cut = true;
    extent->orderly = false;
    return hp_reader_accept_cut(reader, cause, error) &&
           (!garbled || trim_zeros(&reader->input, &extent->end, error));
}

static void record_pixels(const hp_png_chunk *chunk, hp_png_extent *extent)
{
    int64_t start = chunk->at - 2 * (int64_t)FIELD_BYTES;
    if (extent->pixels.end)
        extent->orderly &= start == extent->pixels.end;
    else
        extent->pixels.first = start;
    extent->pixels.end = end_of(chunk);
    extent->compressed += chunk->bytes;
}

static bool is_optional(const hp_png_chunk *chunk)
{
    return chunk->name[0] >= 'a';
}

bool hp_png_skim_chunks(hp_reader *reader, hp_png_extent *extent, hp_error *error)
{
    hp_input *input = &reader->input;
    hp_png_chunk chunk = before_first_chunk;
    hp_png_chunks_seen seen = {0};
    *extent = (hp_png_extent){.orderly = true};
    while (!hp_png_chunk_is(&chunk, "IEND")) {
        bool first = chunk.at == before_first_chunk.at;
        if (!advance(input, &chunk, error))
            return false;
        if (first && hp_png_chunk_is(&chunk, "CgBI"))
            return hp_fail(error, "the file is Apple's CgBI variant of PNG, which halfpix does not "
                                  "read; export it again as a standard PNG");
        extent->end = hp_input_size(input, has_name(&chunk) ? end_of(&chunk) : chunk.at, error);
        if (extent->end < 0)
            return false;
        if (hp_png_chunk_is(&chunk, "IDAT"))
            record_pixels(&chunk, extent);
        else if (extent->pixels.end)
            extent->orderly &= is_optional(&chunk) || hp_png_chunk_is(&chunk, "IEND");
        extent->orderly &= chunk.bytes <= PNG_UINT_31_MAX;
        seen.after_pixels = extent->compressed > 0;
        if (!has_name(&chunk) || extent->end < end_of(&chunk))
            return record_cut(reader, &chunk, extent, error);
        if (is_optional(&chunk) && !read_optional_chunk(&seen, reader, &chunk, error))
            return false;
    }
    extent->orderly &= chunk.bytes == 0;
    if (extent->orderly && !check_sum(input, &chunk, &extent->orderly, error))
        return false;
    uint8_t next[HP_SIGNATURE_BYTES];
    int64_t bytes = hp_input_read(input, extent->end, next, sizeof next, error);
    if (bytes > 0 && hp_codec_starts_picture(next, bytes))
        hp_reader_warn_of_more_pictures(reader);
    return bytes >= 0 && hp_reader_find_trailer(reader, extent->end, NULL, error);
}

bool hp_png_check_pixel_data(hp_reader *reader, hp_error *error)
{
    hp_input *input = &reader->input;
    hp_inflater inflater = {.room = INT64_MAX};
    hp_png_chunk chunk = before_first_chunk;
    bool ok = true;
    do {
        ok = advance(input, &chunk, error) &&
             (!hp_png_chunk_is(&chunk, "IDAT") ||
              hp_inflater_feed(&inflater, input, chunk.at, chunk.bytes, error));
    } while (ok && has_name(&chunk) && !hp_png_chunk_is(&chunk, "IEND"));
    hp_inflater_close(&inflater);
    return ok && (!inflater.damaged ||
                  hp_reader_accept_damage(
                      reader, "the PNG is corrupt (its pixel data fails its checksum)", error));
}

int64_t hp_png_measure(hp_input *stream, int64_t limit, hp_error *error)
{
    hp_png_chunk chunk = before_first_chunk;
    while (!hp_png_chunk_is(&chunk, "IEND") && end_of(&chunk) <= limit) {
        if (!advance(stream, &chunk, error))
            return -1;
        if (has_name(&chunk))
            continue;
        int64_t size = hp_input_size(stream, chunk.at, error);
        if (size < chunk.at)
            return size;
        hp_error_set(error, NULL, "the PNG is truncated or corrupt (a chunk has no name)");
        return -1;
    }
    return end_of(&chunk);
}
