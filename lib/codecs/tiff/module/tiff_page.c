#include "codecs/tiff/module/tiff_page.h"

enum {
    DEFLATE_RATIO = 1032,
    ANY_RATIO = 1 << 18,
    ANY_TILE_BYTES = 64 << 20, /* a larger tile must be of about its picture's size */
    LEAST_ENTRY_BYTES = 2,     /* of a chunk in the file's tables */
};

/* The most that a byte can grow to, for the compressions that know only of bytes; otherwise 0. */
static int64_t byte_ratio(int compression)
{
    switch (compression) {
    case COMPRESSION_NONE:
        return 1;
    case COMPRESSION_PACKBITS:
        return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
        return DEFLATE_RATIO;
    case COMPRESSION_LZW:
        return 4096;
    case COMPRESSION_LZMA:
    case COMPRESSION_ZSTD:
        return 1 << 16;
    default:
        return 0;
    }
}

static bool describe(hp_tiff_page *page, const hp_tiff_handle *handle, hp_tiff_file *file,
                     const hp_tiff_pixels *pixels, hp_error *error)
{
    TIFF *tiff = handle->tiff;
    bool planar =
        hp_tiff_short(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE;
    *page = (hp_tiff_page){
        .directory = handle->directory,
        .compression = hp_tiff_short(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE),
        .tiled = TIFFIsTiled(tiff),
        .big_endian = TIFFIsBigEndian(tiff),
        .low_bit_first = hp_tiff_short(tiff, TIFFTAG_FILLORDER, 0) == FILLORDER_LSB2MSB,
        .chunk_width = pixels->width,
        .chunk_height =
            hp_min(hp_tiff_long(tiff, TIFFTAG_ROWSPERSTRIP, UINT32_MAX), pixels->height),
        .planes = planar ? pixels->samples : 1,
        .samples = planar ? 1 : pixels->samples,
    };
    if (!TIFFIsCODECConfigured((uint16_t)page->compression))
        return hp_fail(error, "it is a TIFF with the compression %d" HP_TIFF_READ_ELSEWHERE,
                       page->compression);
    /* libtiff does not know this tag under PackBits, where other programs do use it. */
    if (byte_ratio(page->compression) > 1)
        page->predictor = (int)hp_min(
            hp_tiff_integer(file, page->directory, TIFFTAG_PREDICTOR, PREDICTOR_NONE), UINT16_MAX);
    bool whole_bytes = pixels->bits % 8 == 0, floats = hp_type_kind(pixels->stored) == 'f';
    if (page->predictor > PREDICTOR_NONE &&
        !(page->predictor == PREDICTOR_HORIZONTAL && whole_bytes) &&
        !(page->predictor == PREDICTOR_FLOATINGPOINT && floats))
        return hp_fail(
            error,
            "it is a TIFF with the predictor %d for samples of %d bits" HP_TIFF_READ_ELSEWHERE,
            page->predictor, pixels->bits);
    if (page->tiled) {
        page->chunk_width = hp_tiff_long(tiff, TIFFTAG_TILEWIDTH, 0);
        page->chunk_height = hp_tiff_long(tiff, TIFFTAG_TILELENGTH, 0);
    }
    if (!page->chunk_width || !page->chunk_height)
        return hp_tiff_corrupt(error, "its strips or tiles have no size");
    page->as_rgba = pixels->photometric == PHOTOMETRIC_YCBCR &&
                    (page->compression != COMPRESSION_JPEG || planar);
    page->across = hp_div_up(pixels->width, page->chunk_width);
    page->down = hp_div_up(pixels->height, page->chunk_height);
    page->row_bytes = hp_div_up(page->chunk_width * page->samples * pixels->bits, 8);
    bool oversized =
        hp_mul(page->chunk_width, page->chunk_height) / 4 > hp_mul(pixels->width, pixels->height);
    if (oversized && hp_mul(page->row_bytes, page->chunk_height) > ANY_TILE_BYTES)
        return hp_tiff_corrupt(error, "its tiles are far larger than its picture");
    return true;
}

static bool too_little_data(hp_error *error)
{
    return hp_fail(
        error,
        "the TIFF is truncated or corrupt (it has too little data for its size); copy it again");
}

static bool load_chunks(hp_tiff_page *page, hp_tiff_handle *handle, int64_t count, int64_t height,
                        int64_t shift, hp_error *error)
{
    int64_t ratio = byte_ratio(page->compression) ? byte_ratio(page->compression) : ANY_RATIO;
    if (page->as_rgba)
        ratio *= 3; /* its chroma may be subsampled */
    for (int64_t i = 0; i < count; i++) {
        uint64_t offset = TIFFGetStrileOffset(handle->tiff, (uint32_t)i);
        uint64_t bytes = TIFFGetStrileByteCount(handle->tiff, (uint32_t)i);
        hp_tiff_chunk *chunk = &page->chunks[i];
        *chunk = (hp_tiff_chunk){0};
        if (!offset && !bytes) {
            page->any_empty = true;
            continue;
        }
        if (!offset || offset > HP_TOO_LARGE || bytes > HP_TOO_LARGE)
            return hp_tiff_corrupt(error, "its table of strips or tiles is wrong");
        int64_t top = i / page->across % page->down * page->chunk_height;
        int64_t decoded = hp_mul(hp_tiff_chunk_rows(page, top, height), page->row_bytes);
        int64_t stated = (int64_t)bytes, needed = hp_tiff_page_is_plain(page) ? decoded : stated;
        chunk->offset = (int64_t)offset + shift;
        chunk->bytes = hp_clamp(handle->size - chunk->offset, 0, needed);
        chunk->cut = chunk->bytes < needed;
        if (!chunk->cut && hp_mul(stated, ratio) < decoded)
            return too_little_data(error);
        page->any_cut |= chunk->cut;
    }
    int64_t page_bytes = hp_mul(hp_mul(page->row_bytes, height), page->across * page->planes);
    bool implausible = hp_mul(handle->size, hp_max(ratio, DEFLATE_RATIO)) < page_bytes;
    page->mostly_claimed = hp_mul(handle->size, DEFLATE_RATIO) < page_bytes;
    return !(page->any_cut && implausible) || too_little_data(error);
}

bool hp_tiff_page_load(hp_tiff_page *page, hp_tiff_handle *handle, hp_tiff_file *file,
                       const hp_tiff_pixels *pixels, int64_t shift, int64_t *room, hp_arena *arena,
                       hp_error *error)
{
    if (!describe(page, handle, file, pixels, error))
        return false;
    int64_t count = hp_mul(page->across * page->down, page->planes);
    *room -= count * LEAST_ENTRY_BYTES;
    if (*room < 0)
        return too_little_data(error);
    page->chunks = hp_arena_alloc(arena, count, sizeof *page->chunks, error);
    if (!page->chunks || !load_chunks(page, handle, count, pixels->height, shift, error))
        return false;
    if (page->as_rgba) { /* the interface joins the planes */
        page->planes = 1;
        page->samples = 3;
        page->row_bytes = page->chunk_width * 3;
    }
    return true;
}

void hp_tiff_page_share_decoder(hp_tiff_page *page, const hp_tiff_page *before)
{
    const hp_tiff_page *a = page, *b = before;
    if (byte_ratio(a->compression) && !a->as_rgba && a->compression == b->compression &&
        a->predictor == b->predictor && a->tiled == b->tiled && a->planes == b->planes &&
        a->low_bit_first == b->low_bit_first && a->chunk_width == b->chunk_width &&
        a->chunk_height == b->chunk_height)
        page->directory = before->directory;
}

/* A tiny TIFF can also claim any number of channels and pages, so this limit counts samples. */
bool hp_tiff_check_claim(const hp_reader *reader, hp_error *error)
{
    enum { USUAL_CHANNELS = 4 };
    int64_t limit = reader->options.max_claimed_pixels;
    return hp_reader_check_claim(reader, error) &&
           (!limit || hp_shape_count(&reader->tensor.shape) / USUAL_CHANNELS <= limit ||
            hp_fail(
                error,
                "it claims far more samples than it has data for; raise --max-pixels to read it"));
}
