/* Decodes one band of a JPEG with restart markers, on any thread.
 *
 * It judges nothing, since what damage means depends on the rest of the file. It only tells whether
 * it met anything at all that a flawless file does not have. */
#ifndef HP_CODECS_JPEG_JPEG_BAND_H
#define HP_CODECS_JPEG_JPEG_BAND_H

#include "codecs/jpeg/jpeg_restarts.h"

typedef enum {
    HP_JPEG_BAND_FLAWLESS,
    HP_JPEG_BAND_BEFORE_PICTURE, /* it is flawless, but another picture follows the file's end */
    HP_JPEG_BAND_FLAWED,         /* the pixels are what libjpeg makes of it */
    HP_JPEG_BAND_FAILED,         /* there are no pixels, and the error is set */
} hp_jpeg_band_result;

/* Decodes the band whose block `rows` these are, as hp_jpeg_ycbcr_read does. */
hp_jpeg_band_result hp_jpeg_band_read(const hp_jpeg_restarts *restarts, hp_reader *reader,
                                      const hp_view *view, hp_range rows, hp_error *error);

#endif
