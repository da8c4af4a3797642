/* Has giflib decode the frames of a GIF, one after another. */
#ifndef HP_CODECS_GIF_MODULE_GIF_STREAM_H
#define HP_CODECS_GIF_MODULE_GIF_STREAM_H

#include <gif_lib.h>

#include "codecs/gif/gif_blocks.h"
#include "codecs/reader.h"

typedef struct {
    hp_reader *reader;
    hp_gif_cursor cursor;
    GifFileType *gif;   /* its `Image` tells where the frame lies */
    hp_gif_frame frame; /* the one that is being decoded */
    bool stopped;       /* the frame has no further rows, since it is cut or damaged */
    /* The frame's palette. An index past its end is black, and with no palette it is gray. */
    uint8_t rgb[256][3];
    int entries;
    bool gray; /* each index is its own level of gray */
} hp_gif_stream;

/* Starts on the first frame of the reader's input, and sets `frames` to their number. The stream
 * must stay where it is, and be closed whether or not this succeeds. */
bool hp_gif_open(hp_gif_stream *stream, hp_reader *reader, int64_t *frames, hp_error *error);
void hp_gif_close(hp_gif_stream *stream);

/* Goes on to the next frame, which must exist. The rows of the last need not have been decoded. */
bool hp_gif_advance(hp_gif_stream *stream, hp_error *error);

/* Decodes the indices of the frame's next row. Where a cut or damage is allowed, those that are
 * missing stay as they are, and the stream is `stopped`. */
bool hp_gif_decode_row(hp_gif_stream *stream, uint8_t *row, hp_error *error);

/* The place in the frame of its `index`th row to be decoded. If the frame is interlaced, `above` is
 * set to the distance to the nearest row above that comes earlier; it is 0 if there is none. */
int64_t hp_gif_row_at(const hp_gif_stream *stream, int64_t index, int64_t *above);

#endif
