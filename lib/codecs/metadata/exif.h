/* EXIF data: what loading needs from it, and making it true of an output. */
#ifndef HP_CODECS_METADATA_EXIF_H
#define HP_CODECS_METADATA_EXIF_H

#include "core/description.h"
#include "core/error.h"

/* What comes before the data in a JPEG, and in some PNGs. Its final zero counts. */
#define HP_EXIF_PREFIX "Exif\0"

/* The length of that prefix in `data`; 0 if it has none. */
int64_t hp_exif_prefix_bytes(const uint8_t *data, int64_t bytes);

/* Reads `data`, with or without its prefix. Sets `orientation`, to 1 if there is none, and sets
 * `resolution` unless it is in inches already. */
bool hp_exif_read(const uint8_t *data, int64_t bytes, int *orientation, hp_resolution *resolution,
                  hp_error *error);

/* Changes `data`, which has no prefix, to describe `picture`, and erases its thumbnail. Returns its
 * new length, or 0 if it is not EXIF data. */
int64_t hp_exif_update(uint8_t *data, int64_t bytes, const hp_picture_facts *picture);

#endif
