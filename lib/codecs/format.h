/* File formats: telling them from content and from names. */
#ifndef HP_CODECS_FORMAT_H
#define HP_CODECS_FORMAT_H

#include "io/input.h"

typedef enum {
    HP_FORMAT_PNG,
    HP_FORMAT_JPEG,
    HP_FORMAT_NPY,
    HP_FORMAT_RAW, /* only written */
    HP_FORMAT_FLO, /* only read */
    HP_FORMAT_NONE,
} hp_format;

static inline bool hp_format_is_image(hp_format format)
{
    return format == HP_FORMAT_PNG || format == HP_FORMAT_JPEG;
}

/* "png", "jpeg", "npy", "raw" or "flo". */
const char *hp_format_name(hp_format format);

/* The usual one, with its dot. */
const char *hp_format_extension(hp_format format);

/* By extension, in any letter case; HP_FORMAT_NONE if it is not one that can be written. */
hp_format hp_format_of_path(const char *path);

enum { HP_SIGNATURE_BYTES = 16 }; /* enough to tell any format */

/* Whether `head`, of which there are `bytes`, is the start of an image that can be read. */
bool hp_format_starts_image(const uint8_t *head, int64_t bytes);

/* By its first bytes. Fails for what cannot be read, naming it if it is known. */
bool hp_format_of_input(hp_input *input, hp_format *format, hp_error *error);

#endif
