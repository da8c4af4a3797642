/* Cuts a JPEG with restart markers into bands of block rows, which jpeg_band.h can decode apart. */
#ifndef HP_CODECS_JPEG_JPEG_RESTARTS_H
#define HP_CODECS_JPEG_JPEG_RESTARTS_H

#include "codecs/jpeg/jpeg_guard.h"
#include "codecs/reader.h"

/* It does not change once it is made. */
typedef struct {
    int64_t band_rows; /* in block rows */
    int64_t *starts;   /* for each band, the offset of the interval that its first MCU is in */
    /* In MCUs, the groups of blocks in which the data comes: those from one marker to the next, in
     * a block row, and in all. */
    int64_t interval, per_row, count;

    /* As they were after the header. The tables that they point to are still the file's codec's. */
    struct jpeg_decompress_struct header;
    jpeg_component_info planes[HP_YCBCR_PLANES];
} hp_jpeg_restarts;

/* Looks through the file whose header `codec` has read, and whose data starts `at`. If it can be
 * cut into bands of about `pixels`, sets `found`. That needs a regular file of one scan, with all
 * its markers in order, the end marker included. Returns false only if reading or memory fails. */
bool hp_jpeg_restarts_find(hp_jpeg_restarts **found, j_decompress_ptr codec, hp_reader *reader,
                           int64_t at, int64_t pixels, hp_error *error);

#endif
