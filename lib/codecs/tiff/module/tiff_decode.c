#include "codecs/tiff/module/tiff_decode.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

#include "codecs/samples.h"
#include "core/strided.h"

void hp_tiff_decoder_close(hp_tiff_decoder *decoder)
{
    hp_tiff_close(&decoder->handle);
    free(decoder->stored.data);
    free(decoder->decoded.data);
    free(decoder->scratch.data);
    free(decoder->inflater.data);
}

bool hp_tiff_reserve(hp_tiff_room *room, int64_t bytes, hp_error *error)
{
    if (room->data && bytes <= room->bytes)
        return true;
    free(room->data);
    *room = (hp_tiff_room){malloc(hp_max(bytes, 1)), bytes};
    return room->data || hp_fail_memory(error, "out of memory decoding the TIFF");
}

static bool prepare(hp_tiff_decoder *decoder, const hp_tiff_page *page, hp_error *error)
{
    hp_tiff_handle *handle = &decoder->handle;
    if (decoder->directory == page->directory)
        return true;
    decoder->directory = 0;
    if (!hp_tiff_go_to(handle, page->directory, error))
        return false;
    if (page->compression == COMPRESSION_JPEG && !page->as_rgba)
        TIFFSetField(handle->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    int64_t row_bytes =
        page->tiled ? TIFFTileRowSize(handle->tiff) : TIFFScanlineSize(handle->tiff);
    if (row_bytes != page->row_bytes && !page->as_rgba)
        return hp_tiff_corrupt(error, "its tags disagree on the length of a row");
    decoder->directory = page->directory;
    return true;
}

/* Any thread may get here, so the warning has to wait for the reader's report. */
static bool accept_damage(hp_tiff_decoder *decoder, hp_error *error)
{
    decoder->damaged = true;
    return decoder->reader->options.allow_truncated ||
           hp_reader_accept_damage(decoder->reader, HP_TIFF_DAMAGE, error);
}

/* Judges a call of libtiff that says whether it `succeeded`. Some decoders go on after an error,
 * and some only warn. */
static bool judge(hp_tiff_decoder *decoder, bool succeeded, hp_error *error)
{
    const hp_tiff_handle *handle = &decoder->handle;
    const hp_tiff_trouble *trouble = &handle->trouble;
    if (hp_tiff_system_failed(handle) || (!succeeded && errno == ENOMEM))
        return hp_tiff_fail(handle, error);
    return (succeeded && !trouble->patched_over && !trouble->cause.text[0]) ||
           accept_damage(decoder, error);
}

/* Fills `rows` with the hole's value, or with 0. */
static bool fill_blank(hp_tiff_decoder *decoder, const hp_tiff_pixels *pixels,
                       const hp_tiff_page *page, int64_t rows, hp_error *error)
{
    if (!hp_tiff_reserve(&decoder->decoded, rows * page->row_bytes, error))
        return false;
    uint64_t word = pixels->hole_bits;
    uint8_t *row = memset(decoder->decoded.data, 0, page->row_bytes);
    int bits = pixels->bits;
    for (int64_t at = 0; word && bits % 8 == 0 && at < page->row_bytes; at += bits / 8)
        memcpy(row + at, &word, bits / 8);
    for (int64_t at = 0; word && bits % 8 != 0 && at < 8 * page->row_bytes; at++)
        row[at / 8] |= (uint8_t)((word >> (bits - 1 - at % bits) & 1) << (7 - at % 8));
    for (int64_t y = 1; y < rows; y++)
        memcpy(row + y * page->row_bytes, row, page->row_bytes);
    return true;
}

#define ADD_LEFT(type)                                                                             \
    for (int first = 0; first < samples; first++) {                                                \
        type sum = 0;                                                                              \
        for (int64_t i = first; i < count; i += samples)                                           \
            ((type *)row)[i] = sum += ((type *)row)[i];                                            \
    }

/* Each of `count` integers is stored as its difference from that of the pixel to its left. */
static void add_left(void *row, int64_t count, int samples, int bytes)
{
    switch (bytes) {
    case 1:
        ADD_LEFT(uint8_t)
        break;
    case 2:
        ADD_LEFT(uint16_t)
        break;
    case 4:
        ADD_LEFT(uint32_t)
        break;
    default:
        ADD_LEFT(uint64_t)
    }
}

/* Undoes the predictor in the first `rows` that are decoded, whose samples are in the machine's
 * byte order. */
static bool undo_predictor(hp_tiff_decoder *decoder, const hp_tiff_pixels *pixels,
                           const hp_tiff_page *page, int64_t rows, hp_error *error)
{
    if (page->predictor <= PREDICTOR_NONE)
        return true;
    int bytes = pixels->bits / 8;
    int64_t size = page->row_bytes, count = size / bytes;
    if (!hp_tiff_reserve(&decoder->stored, size, error))
        return false;
    for (uint8_t *row = decoder->decoded.data; rows-- > 0; row += size) {
        if (page->predictor == PREDICTOR_HORIZONTAL) {
            add_left(row, count, page->samples, bytes);
            continue;
        }
        /* A row of floats has all their highest bytes and then all the next, in either order of
         * bytes. */
        uint8_t *planes = memcpy(decoder->stored.data, row, size);
        if (page->big_endian)
            hp_reverse_bytes(planes, bytes, count);
        add_left(planes, size, page->samples, 1);
        for (int64_t i = 0; i < bytes; i++)
            hp_copy_samples(row + bytes - 1 - i, bytes, planes + i * count, 1, count, 1);
    }
    return true;
}

/* libtiff undoes it under every compression but PackBits. */
static bool finish_predictor(hp_tiff_decoder *decoder, const hp_tiff_pixels *pixels,
                             const hp_tiff_page *page, int64_t rows, hp_error *error)
{
    return page->compression != COMPRESSION_PACKBITS ||
           undo_predictor(decoder, pixels, page, rows, error);
}

static void to_machine_order(const hp_tiff_pixels *pixels, const hp_tiff_page *page, uint8_t *rows,
                             int64_t bytes)
{
    if (page->big_endian && pixels->bits > 8 && pixels->bits % 8 == 0)
        hp_reverse_bytes(rows, pixels->bits / 8, bytes / (pixels->bits / 8));
}

static bool read_plain(hp_tiff_decoder *decoder, const hp_tiff_pixels *pixels,
                       const hp_tiff_page *page, hp_tiff_chunk chunk, hp_range rows,
                       hp_error *error)
{
    int64_t skipped = rows.first * page->row_bytes;
    int64_t bytes = (rows.end - rows.first) * page->row_bytes;
    int64_t there = hp_clamp(chunk.bytes - skipped, 0, bytes);
    if (!hp_tiff_reserve(&decoder->decoded, bytes, error))
        return false;
    uint8_t *to = decoder->decoded.data;
    if (there &&
        !hp_input_read_all(decoder->handle.input, chunk.offset + skipped, to, there, error))
        return false;
    memset(to + there, 0, bytes - there);
    if (page->low_bit_first)
        TIFFReverseBits(to, there);
    to_machine_order(pixels, page, to, bytes);
    return true;
}

/* Decodes the first `rows` of the chunk that is in `stored`. */
static bool decompress(hp_tiff_decoder *decoder, const hp_tiff_page *page, int64_t index,
                       int64_t rows)
{
    hp_tiff_begin(&decoder->handle);
    return TIFFReadFromUserBuffer(decoder->handle.tiff, (uint32_t)index, decoder->stored.data,
                                  page->chunks[index].bytes, decoder->decoded.data,
                                  rows * page->row_bytes);
}

/* libtiff does not tell how far it got, and undoes a predictor only when it succeeds. So this
 * searches for the most rows that do decode. */
static bool salvage(hp_tiff_decoder *decoder, const hp_tiff_page *page, int64_t index, int64_t rows,
                    hp_error *error)
{
    int64_t good = 0, bad = rows + 1;
    while (bad - good > 1) {
        int64_t middle = (good + bad) / 2;
        *(decompress(decoder, page, index, middle) ? &good : &bad) = middle;
        if (hp_tiff_system_failed(&decoder->handle))
            return hp_tiff_fail(&decoder->handle, error);
    }
    memset(decoder->decoded.data, 0, rows * page->row_bytes);
    if (good)
        decompress(decoder, page, index, good);
    return !hp_tiff_system_failed(&decoder->handle) || hp_tiff_fail(&decoder->handle, error);
}

/* libtiff stops where the rows end. Damage often makes a stream longer, and is then never seen. So
 * this goes on to the checksum, and returns whether that is right. */
static bool inflate_whole(hp_tiff_decoder *decoder, int64_t stored_bytes, int64_t bytes)
{
    struct inflate_state *state = (struct inflate_state *)decoder->inflater.data;
    uint8_t surplus[4096];
    isal_inflate_init(state);
    state->crc_flag = ISAL_ZLIB;
    state->next_in = decoder->stored.data;
    state->avail_in = (uint32_t)stored_bytes;
    state->next_out = decoder->decoded.data;
    state->avail_out = (uint32_t)bytes;
    int status = isal_inflate(state);
    bool filled = !state->avail_out;
    while (status == ISAL_DECOMP_OK && state->block_state != ISAL_BLOCK_FINISH &&
           !state->avail_out) {
        state->next_out = surplus;
        state->avail_out = sizeof surplus;
        status = isal_inflate(state);
    }
    return filled && status == ISAL_DECOMP_OK && state->block_state == ISAL_BLOCK_FINISH;
}

static bool read_compressed(hp_tiff_decoder *decoder, const hp_tiff_pixels *pixels,
                            const hp_tiff_page *page, int64_t index, int64_t rows, hp_error *error)
{
    hp_tiff_chunk chunk = page->chunks[index];
    int64_t bytes = rows * page->row_bytes;
    if (!hp_tiff_reserve(&decoder->stored, chunk.bytes, error) ||
        !hp_tiff_reserve(&decoder->decoded, bytes, error) ||
        !hp_input_read_all(decoder->handle.input, chunk.offset, decoder->stored.data, chunk.bytes,
                           error))
        return false;
    bool deflated =
        page->compression == COMPRESSION_DEFLATE || page->compression == COMPRESSION_ADOBE_DEFLATE;
    if (deflated && !chunk.cut && !page->low_bit_first &&
        hp_max(chunk.bytes, bytes) <= UINT32_MAX) {
        if (!hp_tiff_reserve(&decoder->inflater, sizeof(struct inflate_state), error))
            return false;
        if (inflate_whole(decoder, chunk.bytes, bytes)) {
            to_machine_order(pixels, page, decoder->decoded.data, bytes);
            return undo_predictor(decoder, pixels, page, rows, error);
        }
        if (!accept_damage(decoder, error))
            return false;
    }
    if (!prepare(decoder, page, error))
        return false;
    memset(decoder->decoded.data, 0, bytes); /* a decoder may leave gaps */
    bool whole = !chunk.cut && decompress(decoder, page, index, rows);
    return (chunk.cut || judge(decoder, whole, error)) &&
           (whole || salvage(decoder, page, index, rows, error)) &&
           finish_predictor(decoder, pixels, page, rows, error);
}

static bool read_as_rgba(hp_tiff_decoder *decoder, const hp_tiff_pixels *pixels,
                         const hp_tiff_page *page, int64_t index, hp_error *error)
{
    int64_t x = index % page->across * page->chunk_width;
    int64_t y = index / page->across * page->chunk_height;
    int64_t width = hp_min(page->chunk_width, pixels->width - x);
    int64_t height = hp_min(page->chunk_height, pixels->height - y);
    if (!prepare(decoder, page, error) ||
        !hp_tiff_reserve(&decoder->stored, width * height * 4, error) ||
        !hp_tiff_reserve(&decoder->decoded, height * page->row_bytes, error))
        return false;
    uint8_t *rgba = memset(decoder->stored.data, 0, width * height * 4);
    TIFFRGBAImage image;
    char refusal[1024];
    hp_tiff_begin(&decoder->handle);
    if (!TIFFRGBAImageBegin(&image, decoder->handle.tiff, true, refusal))
        return hp_tiff_system_failed(&decoder->handle)
                   ? hp_tiff_fail(&decoder->handle, error)
                   : hp_fail(error,
                             "it is a TIFF with a rare kind of YCbCr" HP_TIFF_READ_ELSEWHERE);
    image.req_orientation = image.orientation = ORIENTATION_TOPLEFT; /* as it is stored */
    image.col_offset = (int)x;
    image.row_offset = (int)y;
    bool done = TIFFRGBAImageGet(&image, (uint32_t *)rgba, (uint32_t)width, (uint32_t)height);
    TIFFRGBAImageEnd(&image);
    for (int64_t row = 0; row < height; row++)
        for (int64_t i = 0; i < width; i++, rgba += 4)
            memcpy(decoder->decoded.data + row * page->row_bytes + 3 * i, rgba, 3);
    bool lacking = page->any_cut && !done && !hp_tiff_system_failed(&decoder->handle);
    return lacking || judge(decoder, done, error);
}

const uint8_t *hp_tiff_decode_chunk(hp_tiff_decoder *decoder, const hp_tiff_pixels *pixels,
                                    const hp_tiff_page *page, int64_t index, hp_range rows,
                                    hp_error *error)
{
    hp_tiff_chunk chunk = page->chunks[index];
    if (!chunk.offset)
        return fill_blank(decoder, pixels, page, rows.end - rows.first, error)
                   ? decoder->decoded.data
                   : NULL;
    if (hp_tiff_page_is_plain(page) || !chunk.bytes)
        return read_plain(decoder, pixels, page, chunk, rows, error) ? decoder->decoded.data : NULL;
    /* Even for a crop all of it is decoded, which is faster, and reaches its checksum. */
    int64_t top = index / page->across % page->down * page->chunk_height;
    bool ok = page->as_rgba ? read_as_rgba(decoder, pixels, page, index, error)
                            : read_compressed(decoder, pixels, page, index,
                                              hp_tiff_chunk_rows(page, top, pixels->height), error);
    return ok ? decoder->decoded.data + rows.first * page->row_bytes : NULL;
}

const uint8_t *hp_tiff_decode_row(hp_tiff_decoder *decoder, const hp_tiff_pixels *pixels,
                                  const hp_tiff_page *page, int plane, int64_t y, hp_error *error)
{
    if (!prepare(decoder, page, error) ||
        !hp_tiff_reserve(&decoder->decoded, page->row_bytes, error))
        return NULL;
    uint8_t *row = memset(decoder->decoded.data, 0, page->row_bytes);
    hp_tiff_begin(&decoder->handle);
    bool done = TIFFReadScanline(decoder->handle.tiff, row, (uint32_t)y, (uint16_t)plane) > 0;
    return judge(decoder, done, error) && finish_predictor(decoder, pixels, page, 1, error) ? row
                                                                                            : NULL;
}
