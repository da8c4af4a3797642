/* What a TIFF says of its picture: the orientation, the profile and what --keep-metadata keeps. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_METADATA_H
#define HP_CODECS_TIFF_MODULE_TIFF_METADATA_H

#include "codecs/reader.h"
#include "codecs/tiff/module/tiff_handle.h"

/* Copies that from the current directory to `reader`. */
bool hp_tiff_read_metadata(hp_tiff_handle *handle, hp_reader *reader, hp_error *error);

#endif
