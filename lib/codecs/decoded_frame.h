/* One frame of an animation, as a source of its own. A frame in the file may be only a change to
 * those before it, so it is composed in its turn and then kept whole. */
#ifndef HP_CODECS_DECODED_FRAME_H
#define HP_CODECS_DECODED_FRAME_H

#include "codecs/reader.h"

/* What a reader's `compose` gives. It has the size of the reader's picture. */
typedef struct hp_canvas {
    /* Four bytes for each pixel: red, green, blue and alpha. Gray, or an index, is in place of red.
     * They last until the next call. */
    const uint8_t *pixels;
    bool in_colour, lossless;
    int milliseconds;
} hp_canvas;

typedef struct hp_decoded_frame hp_decoded_frame;

/* Copies `canvas`, with the description and the warnings of the reader that composed it. The bytes
 * that the description points at are not copied. The caller frees the result, which is NULL on
 * failure. `format` is what the frame is to count as. */
hp_decoded_frame *hp_decoded_frame_of(const hp_reader *reader, const hp_canvas *canvas,
                                      const hp_codec *format, hp_error *error);

/* Does for `frame` what a codec's open_reader does for a file. */
bool hp_decoded_frame_open(hp_reader *reader, const hp_decoded_frame *frame, hp_error *error);

#endif
