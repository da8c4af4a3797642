/* Tells text from a picture that is stored where text belongs. */
#ifndef HP_CODECS_METADATA_EMBEDDED_H
#define HP_CODECS_METADATA_EMBEDDED_H

#include <stdbool.h>
#include <stdint.h>

/* Whether `data` has the start of an image file, raw or in base64. */
bool hp_holds_image_file(const void *data, int64_t bytes);

/* Whether it has that, or a long stretch of encoded bytes, which could be any picture. */
bool hp_may_hold_picture(const void *data, int64_t bytes);

#endif
