/* What a picture's samples mean. This one value travels with them: a reader fills it in, each step
 * updates it, and a writer gets the part of it that its format can carry. Zeros say nothing.
 *
 * To add a property, add a field here. Descriptions are compared and copied whole, so only a new
 * field of hp_bytes must also be listed in description.c. */
#ifndef HP_CORE_DESCRIPTION_H
#define HP_CORE_DESCRIPTION_H

#include "core/arena.h"
#include "core/colour.h"
#include "core/matrix.h"
#include "core/metadata.h"
#include "core/types.h"

/* The colours that the samples index, if it has any entries. */
typedef struct {
    uint8_t rgb[256][3], alpha[256];
    int entries, alpha_entries;
} hp_palette;

/* The samples that stand for "no data here". */
typedef struct {
    enum {
        HP_HOLE_NONE,
        HP_HOLE_VALUE, /* those that equal `value`, which may be NaN */
        HP_HOLE_HUGE,  /* NaN, and pixels of two channels of which one is over `value` in magnitude
                        */
        HP_HOLE_LOST,  /* there may be some, but no one value is left to tell them by */
    } kind;
    /* To readers and writers, a number as the file stores it: 255 for the last level of 8 bits. To
     * steps, the number that it loads as: 1. */
    double value;
} hp_hole;

/* Where a picture lies in a larger frame, as OpenEXR's data and display windows say. */
typedef struct {
    bool known;
    hp_position origin;    /* the frame's coordinates of the picture's top left corner */
    hp_position low, high; /* and of the top left and bottom right corners of what is shown */
} hp_windows;

/* The distances between samples, as a microscope states them. 0 where one is unknown. */
typedef struct {
    double x, y, z;
} hp_spacing;

/* A frame's part in an animation. */
typedef struct {
    bool animated;
    int milliseconds; /* for which it is shown */
    int loops;        /* how many times the whole is played; 0 for ever */
} hp_playback;

typedef struct {
    /* The numbers */
    hp_type stored_type; /* in the file */
    /* The level that stands for 1, where that is not the type's largest: 1023 for 10 bits, or 1
     * for one bit. Such levels are delivered as they are stored, neither shifted nor stretched, and
     * none is larger. Loading divides by this, except under --unscaled and --keep-type. */
    int max_level;
    hp_hole hole;
    bool rescaled; /* arithmetic or a change of channels has taken them out of the file's units */

    /* The channels */
    bool alpha;         /* the last one is alpha */
    bool premultiplied; /* colours are weighted by it already, so each channel blends alone */
    bool bands;         /* there are others than gray or RGB and alpha, such as infrared or depth */
    bool gray_bands;    /* those follow one channel of gray, so the first three are no RGB */
    int inner_alpha;    /* among the bands, the channel that is alpha though not the last; or 0 */
    bool cmyk;          /* four interleaved inks, as levels of the whole range; 0 is full ink */
    bool vectors;       /* the first two are offsets in pixels, along x and y */
    hp_bytes names;     /* one for each, in order, each ending in a zero */
    hp_palette palette;
    hp_colour colour;

    /* The place. A reader states it for the rows as they are stored, and a writer gets it for the
     * rows that it writes. */
    int orientation;    /* as in EXIF, 1 to 8: what would make the rows upright */
    hp_matrix matrix;   /* from the upright input to these samples; readers and writers ignore it */
    hp_matrix to_map;   /* from a position in the picture to coordinates on a map */
    hp_windows windows; /* known only if they say more than the picture's size does */
    hp_spacing spacing;
    hp_playback playback;

    hp_metadata metadata;
    /* What only the input's own format has a place for, in a form that its codec chooses: a map's
     * coordinate system, or OpenEXR's attributes. Only a writer of that format gets it. */
    hp_bytes native;
} hp_description;

/* Whether two descriptions are equal. It may be false for two that differ only in the struct's
 * padding. */
bool hp_description_equal(const hp_description *a, const hp_description *b);

/* Copies the bytes that it points at into `arena`, so that it can outlast its reader. */
bool hp_description_detach(hp_description *description, hp_arena *arena, hp_error *error);

#endif
