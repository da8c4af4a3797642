/* What an image file says about its samples, and an image output can say again. */
#ifndef HP_IO_METADATA_H
#define HP_IO_METADATA_H

#include <stdint.h>

enum { HP_MAX_PROFILE_BYTES = 4 << 20 };

/* One of PNG's gAMA, cHRM, sRGB and cICP, as it is stored. */
typedef struct {
    char name[5];
    uint8_t bytes, data[32];
} hp_colour_chunk;

typedef struct {
    const uint8_t *profile; /* ICC, or NULL */
    int64_t profile_bytes;
    hp_colour_chunk chunks[4];
    int chunk_count;
} hp_colour;

/* What the samples index, if it has any entries. */
typedef struct {
    uint8_t rgb[256][3], alpha[256];
    int entries, alpha_entries;
} hp_palette;

/* What --keep-metadata carries from an image to an image. */
typedef struct {
    const uint8_t *exif, *xmp; /* NULL where the image has none */
    int64_t exif_bytes, xmp_bytes;
} hp_metadata;

#endif
