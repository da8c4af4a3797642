/* What a TIFF's page says besides its pixels. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_METADATA_H
#define HP_CODECS_TIFF_MODULE_TIFF_METADATA_H

#include "codecs/metadata/directory.h"
#include "codecs/reader.h"

/* Gives `reader` the orientation, resolution and profile of the page at `directory`, and what
 * --keep-metadata keeps. */
bool hp_tiff_read_metadata(hp_reader *reader, hp_tiff_file *file, int64_t directory,
                           hp_error *error);

/* Sets the reader's `extras` if that page holds what no output keeps. Smaller copies of the picture
 * do not count, since they can be made again. */
bool hp_tiff_find_extras(hp_reader *reader, hp_tiff_file *file, int64_t directory, hp_error *error);

#endif
