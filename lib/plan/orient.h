/* Turning an image upright. */
#ifndef HP_PLAN_ORIENT_H
#define HP_PLAN_ORIENT_H

#include "plan/chain.h"

/* Whether an EXIF orientation turns rows into columns. */
static inline bool hp_orient_transposes(int orientation)
{
    return orientation >= 5;
}

/* Where an EXIF orientation takes the positions of a picture that is stored at this size. */
hp_matrix hp_orient_matrix(int orientation, int64_t width, int64_t height);

/* Applies an EXIF orientation, 1 to 8, to the samples as they are stored, and to `reduced`. */
bool hp_orient_plan(hp_chain *chain, int orientation, hp_error *error);

#endif
