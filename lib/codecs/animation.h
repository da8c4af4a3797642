/* Gives the frames of an animation in order, each whole on its canvas. */
#ifndef HP_CODECS_ANIMATION_H
#define HP_CODECS_ANIMATION_H

#include "codecs/decoded_frame.h"

typedef struct hp_animation hp_animation;

/* Sets `animation`, to NULL if `source` is none or its header is bad. The frames are for readers
 * with `options`. */
bool hp_animation_open(hp_animation **animation, hp_source source, const hp_read_options *options,
                       hp_error *error);

int64_t hp_animation_frames(const hp_animation *animation);

/* Returns the next frame as hp_decoded_frame_of does. It is valid until the animation is closed. */
hp_decoded_frame *hp_animation_next(hp_animation *animation, const hp_codec *format,
                                    hp_error *error);

/* Stopping lets go of the file and the canvas, once no further frame is wanted. Both take NULL. */
void hp_animation_stop(hp_animation *animation);
void hp_animation_close(hp_animation *animation);

#endif
