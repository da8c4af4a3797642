/* Cuts an input that holds several pictures into a source for each. It holds one at a time. */
#ifndef HP_CODECS_FRAMES_H
#define HP_CODECS_FRAMES_H

#include "codecs/animation.h"

#define HP_MAX_FRAME_BYTES (INT64_C(1) << 30)

typedef struct {
    hp_source source;
    hp_input input;
    int64_t count;           /* of the frames so far */
    int64_t done, size;      /* in bytes; the size of a pipe is 0 */
    const hp_codec *whole;   /* the format of an input that is one file; NULL for a row of files */
    int64_t landmark;        /* an earlier page, which a circle of pages would come back to */
    hp_animation *animation; /* if that one file is an animation */
} hp_frames;

typedef struct {
    const hp_codec *format; /* NULL after the last frame */
    hp_source source;       /* lasts until `owned` is freed or the frames are closed */
    uint8_t *owned;         /* for the caller to free; may be NULL */
    double progress;        /* how much of the input has been read, from 0 to 1; 0 for a pipe */
} hp_frame;

/* Opens `source`, which is a file or a pipe. The frames are for readers with `options`. Close
 * `frames` whether or not this succeeds. */
bool hp_frames_start(hp_frames *frames, hp_source source, const hp_read_options *options,
                     hp_error *error);
void hp_frames_close(hp_frames *frames);

/* Makes `source`, which `input` was opened from, one that can be opened again while the input is
 * open. For that, a pipe is held whole. */
bool hp_frames_source_again(hp_input *input, hp_source *source, hp_error *error);

/* Lets go of the file once no further frame is wanted. The frames so far stay valid. */
void hp_frames_stop(hp_frames *frames);

/* Sets `frame` to the next one, without waiting for any byte that follows it. A cut frame is given
 * as it is. Returns false with `error` set if no further frame can be found. */
bool hp_frames_next(hp_frames *frames, hp_frame *frame, hp_error *error);

#endif
