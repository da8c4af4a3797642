/* The image, decoded once for all trials. */
#ifndef HP_EXPLAIN_PICTURE_H
#define HP_EXPLAIN_PICTURE_H

#include "explain/target.h"

typedef struct {
    hp_strided pixels; /* C, H, W, with the target's number of channels, in RGB order */
    hp_strided sketch; /* the same in fp32, and not much finer than the target */
    int64_t side[2];   /* by hp_axis */
    enum { HP_EXIF_NONE, HP_EXIF_APPLIED, HP_EXIF_IGNORED } exif; /* its orientation */
} hp_picture;

/* Decodes the image upright and, if that differs, as it is stored. Returns how many pictures that
 * makes, which is 0 on failure. The decoder's warnings go to `warnings`. */
int hp_pictures_load(hp_picture pictures[2], const hp_trial_context *context, hp_source source,
                     const hp_target *target, hp_warnings *warnings);

static inline hp_source hp_picture_source(const hp_picture *picture)
{
    return (hp_source){.array = &picture->pixels};
}

#endif
