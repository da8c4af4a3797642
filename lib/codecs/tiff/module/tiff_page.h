/* Where a page's pixels lie in its file. A *chunk* is a strip or a tile. Chunks are numbered in
 * reading order, plane after plane. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_PAGE_H
#define HP_CODECS_TIFF_MODULE_TIFF_PAGE_H

#include "codecs/tiff/module/tiff_handle.h"
#include "codecs/tiff/module/tiff_pixels.h"

typedef struct {
    int64_t offset; /* 0 if the file leaves it out, as GDAL does a blank tile */
    int64_t bytes;  /* those that the file has, which are fewer if it is `cut` */
    bool cut;
} hp_tiff_chunk;

typedef struct {
    int64_t directory; /* the offset of its own, or of an earlier one that decodes alike */
    int compression, predictor;
    bool tiled, big_endian, low_bit_first;
    bool as_rgba; /* it is YCbCr that only libtiff's RGBA interface converts */

    int64_t chunk_width, chunk_height, across, down;
    int planes, samples; /* the samples of a pixel in one chunk */
    int64_t row_bytes;   /* of a chunk once it is decoded */
    hp_tiff_chunk *chunks;
    bool any_cut, any_empty;
    bool mostly_claimed; /* the file is tiny for so many pixels */
} hp_tiff_page;

/* Describes the handle's directory, with its chunks `shift` bytes further on, and checks that they
 * can hold its pixels. `room` starts as the file's size, and bounds the tables of all its pages
 * together. */
bool hp_tiff_page_load(hp_tiff_page *page, hp_tiff_handle *handle, hp_tiff_file *file,
                       const hp_tiff_pixels *pixels, int64_t shift, int64_t *room, hp_arena *arena,
                       hp_error *error);

/* Gives `page` the directory of the one `before` it, if they decode alike. Reading a directory
 * again for each strip of each slice would take longer than decoding. */
void hp_tiff_page_share_decoder(hp_tiff_page *page, const hp_tiff_page *before);

/* For a page that is `mostly_claimed`: checks the reader's tensor against the lower limit. */
bool hp_tiff_check_claim(const hp_reader *reader, hp_error *error);

/* The rows that the chunk at row `top` of a picture of `height` has in the file. */
static inline int64_t hp_tiff_chunk_rows(const hp_tiff_page *page, int64_t top, int64_t height)
{
    return page->tiled ? page->chunk_height : hp_min(page->chunk_height, height - top);
}

/* Whether its chunks are rows that can be read from the file as they are. */
static inline bool hp_tiff_page_is_plain(const hp_tiff_page *page)
{
    return page->compression == COMPRESSION_NONE && !page->as_rgba;
}

#endif
