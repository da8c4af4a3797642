#include "codecs/tiff/module/tiff_decode.h"

#include <stdlib.h>
#include <string.h>

#include "codecs/samples.h"

void hp_tiff_decoder_close(hp_tiff_decoder *decoder)
{
    hp_tiff_close(&decoder->handle);
    free(decoder->stored.data);
    free(decoder->decoded.data);
    free(decoder->scratch.data);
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
    if (!handle->tiff && !hp_tiff_open(handle, handle->input, handle->size, error))
        return false;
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

/* Judges a call of libtiff that says whether it `succeeded`. Some decoders go on after an error. */
static bool judge(hp_tiff_decoder *decoder, bool succeeded, hp_error *error)
{
    const hp_tiff_handle *handle = &decoder->handle;
    if (!succeeded || hp_tiff_is_hindered(handle))
        return hp_tiff_fail(handle, error);
    decoder->patched_over |= handle->trouble.patched_over || handle->trouble.cause.text[0];
    return true;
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
    if (page->big_endian && pixels->bits > 8 && pixels->bits % 8 == 0)
        hp_reverse_bytes(to, pixels->stored, bytes / hp_type_bytes(pixels->stored));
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
        if (hp_tiff_is_hindered(&decoder->handle))
            return hp_tiff_fail(&decoder->handle, error);
    }
    memset(decoder->decoded.data, 0, rows * page->row_bytes);
    return !good || decompress(decoder, page, index, good) || hp_tiff_fail(&decoder->handle, error);
}

static bool read_compressed(hp_tiff_decoder *decoder, const hp_tiff_page *page, int64_t index,
                            int64_t rows, hp_error *error)
{
    hp_tiff_chunk chunk = page->chunks[index];
    if (!prepare(decoder, page, error) || !hp_tiff_reserve(&decoder->stored, chunk.bytes, error) ||
        !hp_tiff_reserve(&decoder->decoded, rows * page->row_bytes, error) ||
        !hp_input_read_all(decoder->handle.input, chunk.offset, decoder->stored.data, chunk.bytes,
                           error))
        return false;
    memset(decoder->decoded.data, 0, rows * page->row_bytes); /* a decoder may leave gaps */
    return chunk.cut ? salvage(decoder, page, index, rows, error)
                     : judge(decoder, decompress(decoder, page, index, rows), error);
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
        return hp_tiff_is_hindered(&decoder->handle)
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
    bool lacking = page->any_cut && !done && !hp_tiff_is_hindered(&decoder->handle);
    return lacking || judge(decoder, done, error);
}

const uint8_t *hp_tiff_decode_chunk(hp_tiff_decoder *decoder, const hp_tiff_pixels *pixels,
                                    const hp_tiff_page *page, int64_t index, hp_range rows,
                                    hp_error *error)
{
    hp_tiff_chunk chunk = page->chunks[index];
    if (hp_tiff_page_is_plain(page) || !chunk.bytes)
        return read_plain(decoder, pixels, page, chunk, rows, error) ? decoder->decoded.data : NULL;
    /* Even for a crop all of it is decoded, which is faster, and reaches its checksum. */
    int64_t top = index / page->across % page->down * page->chunk_height;
    bool ok = page->as_rgba ? read_as_rgba(decoder, pixels, page, index, error)
                            : read_compressed(decoder, page, index,
                                              hp_tiff_chunk_rows(page, top, pixels->height), error);
    return ok ? decoder->decoded.data + rows.first * page->row_bytes : NULL;
}

const uint8_t *hp_tiff_decode_row(hp_tiff_decoder *decoder, const hp_tiff_page *page, int plane,
                                  int64_t y, hp_error *error)
{
    if (!prepare(decoder, page, error) ||
        !hp_tiff_reserve(&decoder->decoded, page->row_bytes, error))
        return NULL;
    uint8_t *row = memset(decoder->decoded.data, 0, page->row_bytes);
    hp_tiff_begin(&decoder->handle);
    bool done = TIFFReadScanline(decoder->handle.tiff, row, (uint32_t)y, (uint16_t)plane) > 0;
    return judge(decoder, done, error) ? row : NULL;
}
