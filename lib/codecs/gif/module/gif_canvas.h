/* Composes the frames of an animated GIF, by Pillow's rules. */
#ifndef HP_CODECS_GIF_MODULE_GIF_CANVAS_H
#define HP_CODECS_GIF_MODULE_GIF_CANVAS_H

#include "codecs/decoded_frame.h"
#include "codecs/gif/module/gif_stream.h"

/* Starts zeroed. Its memory is the reader's. */
typedef struct {
    uint8_t *pixels, *previous; /* as in hp_canvas; `previous` is what a frame has covered */
    uint8_t *indices;           /* of one row of a frame */
    uint8_t colours[256][4];    /* the pixel that each index of the frame stands for */
    bool in_colour;             /* some frame so far has had a palette that is not gray */
} hp_gif_canvas;

/* Does what a reader's `compose` does. At the first call, `stream` is on its first frame. */
bool hp_gif_compose(hp_gif_canvas *self, hp_gif_stream *stream, hp_canvas *canvas, hp_error *error);

#endif
