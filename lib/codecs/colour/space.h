/* The one colour space that an hp_colour means, by the order of precedence in core/colour.h. */
#ifndef HP_CODECS_COLOUR_SPACE_H
#define HP_CODECS_COLOUR_SPACE_H

#include "codecs/colour/curve.h"
#include "core/colour.h"
#include "core/matrix.h"

typedef struct {
    enum {
        HP_SPACE_SRGB,
        HP_SPACE_PROFILE,
        HP_SPACE_FORMULA, /* the fields below */
        HP_SPACE_UNKNOWN, /* codes that are not understood, and nothing else */
    } kind;
    hp_curve curve;
    hp_chromaticities primaries; /* never zeros */
    bool own_primaries;          /* they are not sRGB's, and the picture is not gray */
    bool narrow_range;
    bool from_codes;
} hp_space;

hp_space hp_space_of(const hp_colour *colour, bool gray);

/* Whether a profile of a curve and primaries can state it. That has no light above white. */
bool hp_space_fits_profile(const hp_space *space);

/* From linear light with these primaries to that with sRGB's. White stays white. */
hp_matrix hp_primaries_to_srgb(const hp_chromaticities *primaries);

#endif
