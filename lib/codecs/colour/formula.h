/* Converts the colours of a space that is a curve and primaries, with the same bits everywhere. */
#ifndef HP_CODECS_COLOUR_FORMULA_H
#define HP_CODECS_COLOUR_FORMULA_H

#include "codecs/colour/space.h"
#include "core/arena.h"

typedef struct hp_formula hp_formula;

/* For samples that are levels up to `max_level`, or linear light if that is 0. The result has
 * sRGB's primaries, and its curve unless `to_linear`. NULL on failure. */
hp_formula *hp_formula_make(const hp_space *space, int max_level, bool to_linear, hp_arena *arena,
                            hp_error *error);

/* Converts `pixels` of 1 or 3 interleaved `colours`, in place. Levels come by value, and sRGB that
 * is made of them is clipped to the range from 0 to 1. */
void hp_formula_apply(const hp_formula *formula, float *samples, int colours, int pixels);

#endif
