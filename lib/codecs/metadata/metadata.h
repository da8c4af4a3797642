/* What an image file says about its samples, and an image output can say again. */
#ifndef HP_CODECS_METADATA_METADATA_H
#define HP_CODECS_METADATA_METADATA_H

#include <stdbool.h>
#include <stdint.h>

enum { HP_MAX_PROFILE_BYTES = 4 << 20, HP_MAX_METADATA_BYTES = 16 << 20 };

/* One of PNG's gAMA, cHRM, sRGB and cICP, as it is stored. */
typedef struct {
    char name[5];
    uint8_t bytes, data[32];
} hp_colour_chunk;

typedef struct {
    const uint8_t *profile; /* ICC, or NULL */
    int64_t profile_bytes;
    bool profile_unusable; /* the file has one, but it is damaged or for other channels */
    hp_colour_chunk chunks[4];
    int chunk_count;
} hp_colour;

/* What the samples index, if it has any entries. */
typedef struct {
    uint8_t rgb[256][3], alpha[256];
    int entries, alpha_entries;
} hp_palette;

/* Pixels per inch across and down or, unless `in_inches`, only their ratio. Zeros if unknown. */
typedef struct {
    double x, y;
    bool in_inches;
} hp_resolution;

/* Takes `offered` unless it says less than what is `known`. */
static inline void hp_resolution_offer(hp_resolution *known, hp_resolution offered)
{
    if (offered.x > 0 && offered.y > 0 && (offered.in_inches || !known->in_inches))
        *known = offered;
}

/* What --keep-metadata carries from an image to an image. */
typedef struct {
    const uint8_t *exif, *xmp; /* without the prefixes of JPEG; NULL where the image has none */
    int64_t exif_bytes, xmp_bytes;
    hp_resolution resolution;
    bool upright; /* the picture is, whatever orientation its EXIF and XMP state */
} hp_metadata;

/* What metadata has to say of an output. */
typedef struct {
    int64_t width, height;
    bool turned;     /* loading has applied the orientation, so the picture is upright now */
    bool transposed; /* that has swapped its width and height */
} hp_picture_facts;

#endif
