/* What the samples of a TIFF's page mean. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_PIXELS_H
#define HP_CODECS_TIFF_MODULE_TIFF_PIXELS_H

#include <tiffio.h>

#include "codecs/reader.h"

typedef struct {
    int64_t width, height;
    int samples, bits;  /* in a pixel, and in a sample */
    int photometric;    /* TIFF's code for the colour model */
    hp_type stored;     /* the narrowest type that holds a sample */
    int alpha;          /* which sample that is; 0 for none */
    int declared_alpha; /* the same, even for a type that has no value for opaque */
    bool associated;    /* the colours are multiplied by it */

    /* If not NULL, the first sample is an index, and stands for three of the delivered type. */
    const void *colours;
    const uint16_t
        *palette;       /* a copy of the file's three tables, if the first sample is an index */
    hp_hole hole;       /* as the file stores it */
    uint64_t hole_bits; /* the same as a sample, in the lowest bits; 0 if there is none */
} hp_tiff_pixels;

#define HP_TIFF_READ_ELSEWHERE                                                                     \
    ", which halfpix does not read; read it with Python's tifffile, and save that as .npy"

/* Describes the current directory, but for the last four fields. Fails if halfpix does not read
 * its kind. */
bool hp_tiff_pixels_describe(hp_tiff_pixels *pixels, TIFF *tiff, hp_error *error);

/* Whether two pages can be slices of one volume. */
bool hp_tiff_pixels_match(const hp_tiff_pixels *a, const hp_tiff_pixels *b);

/* Whether the current directory has the palette of `pixels`, or that has none. */
bool hp_tiff_pixels_same_palette(const hp_tiff_pixels *pixels, TIFF *tiff);

/* Whether the colours are delivered as the largest level less the stored one. */
bool hp_tiff_is_inverted(const hp_tiff_pixels *pixels);

/* Sets the reader's image from the current directory, which `pixels` describes, and fills in
 * `colours` and `palette`. */
bool hp_tiff_pixels_set_image(hp_tiff_pixels *pixels, TIFF *tiff, hp_reader *reader,
                              hp_error *error);

/* How many of a pixel's samples are its colour. The rest are extra. */
int hp_tiff_colour_samples(const hp_tiff_pixels *pixels);

#endif
