/* A picture's place on a map, as GeoTIFF states it, and what GDAL says of its values. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_MAP_H
#define HP_CODECS_TIFF_MODULE_TIFF_MAP_H

#include "codecs/reader.h"
#include "codecs/tiff/module/tiff_native.h"
#include "codecs/writer.h"

/* Sets the reader's `to_map` from the page at `directory`, and loads its tags into `native`.
 *
 * Control points and RPC coefficients are tied to positions in the input. If they are all that the
 * page has, `to_map` is the identity, so that the writer learns where those positions went. */
bool hp_tiff_read_map(hp_reader *reader, hp_tiff_native *native, hp_tiff_file *file,
                      int64_t directory, hp_error *error);

/* GDAL's nodata value, if the page has one that a sample of `type` can equal. */
hp_hole hp_tiff_read_hole(hp_tiff_file *file, int64_t directory, hp_type type);

/* Each adds the tags for the writer's picture. `same_values` says that its bands are the input's,
 * in their units. */
bool hp_tiff_add_map(hp_tiff_tags *tags, const hp_writer *writer, const hp_tiff_native *native,
                     bool same_values, hp_error *error);
bool hp_tiff_add_hole(hp_tiff_tags *tags, const hp_writer *writer, hp_error *error);

#endif
