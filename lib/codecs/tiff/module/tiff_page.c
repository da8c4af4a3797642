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

static bool describe(hp_tiff_page *page, TIFF *tiff, const hp_tiff_pixels *pixels, hp_error *error)
{
    bool planar =
        hp_tiff_short(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE;
    *page = (hp_tiff_page){
        .directory = TIFFCurrentDirOffset(tiff),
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
    /* Under other compressions libtiff does not know this tag, and gives it in another form. */
    if (byte_ratio(page->compression) >= DEFLATE_RATIO)
        page->predictor = hp_tiff_short(tiff, TIFFTAG_PREDICTOR, PREDICTOR_NONE);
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
                        hp_error *error)
{
    int64_t ratio = byte_ratio(page->compression) ? byte_ratio(page->compression) : ANY_RATIO;
    if (page->as_rgba)
        ratio *= 3; /* its chroma may be subsampled */
    bool any_data = false;
    for (int64_t i = 0; i < count; i++) {
        uint64_t offset = TIFFGetStrileOffset(handle->tiff, (uint32_t)i);
        uint64_t bytes = TIFFGetStrileByteCount(handle->tiff, (uint32_t)i);
        hp_tiff_chunk *chunk = &page->chunks[i];
        *chunk = (hp_tiff_chunk){0};
        if (!offset && !bytes) { /* as GDAL leaves out a blank tile */
            page->any_empty = true;
            continue;
        }
        if (!offset || offset > HP_TOO_LARGE || bytes > HP_TOO_LARGE)
            return hp_tiff_corrupt(error, "its table of strips or tiles is wrong");
        int64_t top = i / page->across % page->down * page->chunk_height;
        int64_t decoded = hp_mul(hp_tiff_chunk_rows(page, top, height), page->row_bytes);
        int64_t stated = (int64_t)bytes, needed = hp_tiff_page_is_plain(page) ? decoded : stated;
        chunk->offset = (int64_t)offset;
        chunk->bytes = hp_clamp(handle->size - chunk->offset, 0, needed);
        chunk->cut = chunk->bytes < needed;
        if (!chunk->cut && hp_mul(stated, ratio) < decoded)
            return too_little_data(error);
        page->any_cut |= chunk->cut;
        any_data = true;
    }
    int64_t page_bytes = hp_mul(hp_mul(page->row_bytes, height), page->across * page->planes);
    bool implausible = hp_mul(handle->size, hp_max(ratio, DEFLATE_RATIO)) < page_bytes;
    return (any_data && !(page->any_cut && implausible)) || too_little_data(error);
}

/* Reading a directory again for each strip of each slice would take longer than decoding. */
static bool decodes_alike(const hp_tiff_page *a, const hp_tiff_page *b)
{
    return byte_ratio(a->compression) && !a->as_rgba && a->compression == b->compression &&
           a->predictor == b->predictor && a->tiled == b->tiled && a->planes == b->planes &&
           a->low_bit_first == b->low_bit_first && a->chunk_width == b->chunk_width &&
           a->chunk_height == b->chunk_height;
}

hp_tiff_page *hp_tiff_page_load(hp_tiff_handle *handle, const hp_tiff_pixels *pixels,
                                const hp_tiff_page *before, int64_t *room, hp_arena *arena,
                                hp_error *error)
{
    hp_tiff_page *page = hp_arena_alloc(arena, 1, sizeof *page, error);
    if (!page || !describe(page, handle->tiff, pixels, error))
        return NULL;
    int64_t count = hp_mul(page->across * page->down, page->planes);
    *room -= count * LEAST_ENTRY_BYTES;
    if (*room < 0) {
        too_little_data(error);
        return NULL;
    }
    page->chunks = hp_arena_alloc(arena, count, sizeof *page->chunks, error);
    if (!page->chunks || !load_chunks(page, handle, count, pixels->height, error))
        return NULL;
    if (before && decodes_alike(before, page))
        page->directory = before->directory;
    if (page->as_rgba) { /* the interface joins the planes */
        page->planes = 1;
        page->samples = 3;
        page->row_bytes = page->chunk_width * 3;
    }
    return page;
}
