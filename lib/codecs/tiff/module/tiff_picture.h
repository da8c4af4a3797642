/* Finds the picture in a TIFF: its first page, or with --volume all of them. A directory that is a
 * smaller copy of another, or a mask for it, is no page. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_PICTURE_H
#define HP_CODECS_TIFF_MODULE_TIFF_PICTURE_H

#include "codecs/tiff/module/tiff_page.h"

typedef struct {
    hp_tiff_pixels pixels;
    hp_tiff_page *pages; /* a list, with one for each slice */
} hp_tiff_picture;

/* Takes a handle that has just been opened. Describes the image to `reader`, with its metadata. */
bool hp_tiff_find_picture(hp_tiff_picture *picture, hp_tiff_handle *handle, hp_reader *reader,
                          hp_error *error);

#endif
