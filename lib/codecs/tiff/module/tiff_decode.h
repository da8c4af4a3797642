/* Decodes the strips and tiles of a TIFF. Each thread uses a decoder of its own. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_DECODE_H
#define HP_CODECS_TIFF_MODULE_TIFF_DECODE_H

#include "codecs/spares.h"
#include "codecs/tiff/module/tiff_page.h"

typedef struct {
    uint8_t *data;
    int64_t bytes;
} hp_tiff_room;

/* Set `reader` and the first fields of the handle, and zero the rest. */
typedef struct {
    hp_spare link;
    hp_reader *reader;
    hp_tiff_handle handle;
    int64_t directory; /* the one that it is ready for, or 0 */
    hp_tiff_room stored, decoded, scratch, inflater;
    bool damaged; /* it has met damage, and under --allow-truncated has gone on */
} hp_tiff_decoder;

#define HP_TIFF_DAMAGE "its compressed pixels are corrupt"

void hp_tiff_decoder_close(hp_tiff_decoder *decoder);

/* Makes `room` at least `bytes` long, without keeping what it holds. */
bool hp_tiff_reserve(hp_tiff_room *room, int64_t bytes, hp_error *error);

/* Decodes `rows` of chunk `index`, counted from its top. Returns the first of them, which lasts
 * until the next call, or NULL on failure. A chunk that is left out is all holes, and what else the
 * file lacks is zero. */
const uint8_t *hp_tiff_decode_chunk(hp_tiff_decoder *decoder, const hp_tiff_pixels *pixels,
                                    const hp_tiff_page *page, int64_t index, hp_range rows,
                                    hp_error *error);

/* The same for row `y` of a plane of a page in whole strips, which holds no more than that row and
 * the compressed strip. A decoder must get a strip's rows in order, from its first. */
const uint8_t *hp_tiff_decode_row(hp_tiff_decoder *decoder, const hp_tiff_pixels *pixels,
                                  const hp_tiff_page *page, int plane, int64_t y, hp_error *error);

#endif
