/* What a HEIC and an AVIF both say about their primary picture, apart from its samples. */
#ifndef HP_CODECS_HEIF_HEIF_DESCRIBE_H
#define HP_CODECS_HEIF_HEIF_DESCRIBE_H

#include "codecs/heif/heif_boxes.h"
#include "codecs/reader.h"

/* Sets the reader's `extras` and its description's `metadata`, once its orientation is set. Warns
 * of further pictures. */
bool hp_heif_describe(hp_reader *reader, const hp_heif_file *file, hp_error *error);

/* Sets the description's `colour` from a profile, which must outlast it, or else from H.273's
 * codes. */
bool hp_heif_set_colour(hp_reader *reader, hp_bytes profile, int primaries, int transfer,
                        hp_error *error);

/* The limit for each picture before it is cropped. A tiny file can claim a huge one. */
static inline int64_t hp_heif_max_pixels(const hp_reader *reader)
{
    const hp_read_options *options = &reader->options;
    return options->max_claimed_pixels ? options->max_claimed_pixels : options->max_pixels;
}

#endif
