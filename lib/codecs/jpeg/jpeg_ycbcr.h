/* Takes block rows from libjpeg (see codecs/ycbcr.h), which then only decodes and transforms. */
#ifndef HP_CODECS_JPEG_JPEG_YCBCR_H
#define HP_CODECS_JPEG_JPEG_YCBCR_H

#include "codecs/jpeg/jpeg_guard.h"
#include "codecs/reader.h"

/* Whether the file whose header `codec` has read is of a kind that hp_ycbcr describes. */
bool hp_jpeg_has_ycbcr(j_decompress_ptr codec);

/* The layout for what is wanted of such a file, at the reader's reduction. */
hp_ycbcr hp_jpeg_ycbcr_layout(j_decompress_ptr codec, const hp_reader *reader);

/* The next two jump to the codec's guard if they fail. */

/* Starts decoding to the reader's `ycbcr`. */
void hp_jpeg_ycbcr_start(j_decompress_ptr codec, const hp_reader *reader);

/* Decodes the codec's next block rows, as the picture's block `rows`. They go to `view`, unless
 * that is NULL or they are not wanted. */
void hp_jpeg_ycbcr_read(j_decompress_ptr codec, const hp_reader *reader, const hp_view *view,
                        hp_range rows);

#endif
