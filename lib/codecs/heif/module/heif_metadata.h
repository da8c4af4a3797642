/* What a HEIC or AVIF says about its primary image's samples. */
#ifndef HP_CODECS_HEIF_MODULE_HEIF_METADATA_H
#define HP_CODECS_HEIF_MODULE_HEIF_METADATA_H

#include <libheif/heif.h>

#include "codecs/reader.h"

/* Sets the reader's `colour` and, with --keep-metadata, its `metadata`. */
bool hp_heif_read_metadata(hp_reader *reader, const struct heif_image_handle *image,
                           hp_error *error);

#endif
