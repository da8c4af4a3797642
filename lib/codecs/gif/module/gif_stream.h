/* Takes giflib through the blocks of a GIF. */
#ifndef HP_CODECS_GIF_MODULE_GIF_STREAM_H
#define HP_CODECS_GIF_MODULE_GIF_STREAM_H

#include <gif_lib.h>

#include "io/input.h"

enum { HP_GIF_BUFFER_BYTES = 16 << 10 };

typedef struct {
    GifFileType *gif; /* its `Image` describes the first frame */
    int transparent;  /* that frame's index for it, or NO_TRANSPARENT_COLOR */
    bool ran_out;     /* giflib has asked for bytes past the end */

    hp_input *input;
    hp_error read_error;
    bool read_failed;
    int64_t position, buffer_start, buffer_end; /* in the input */
    uint8_t buffer[HP_GIF_BUFFER_BYTES];
} hp_gif_stream;

/* Goes from the start of the input to the pixels of its first frame. Close the stream whether or
 * not this succeeds. Closing one that is zeroed or closed does nothing. */
bool hp_gif_open(hp_gif_stream *stream, hp_input *input, hp_error *error);
void hp_gif_close(hp_gif_stream *stream);

/* Passes over those pixels undecoded, and sets whether the file is `cut` within them, and whether
 * `more` frames follow. */
bool hp_gif_look_ahead(hp_gif_stream *stream, bool *cut, bool *more, hp_error *error);

/* Sets `error` for a call of giflib that has failed, and returns false. */
bool hp_gif_fail(const hp_gif_stream *stream, hp_error *error);

#endif
