/* Finds the picture in a TIFF: one page, or with --volume all of them. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_PICTURE_H
#define HP_CODECS_TIFF_MODULE_TIFF_PICTURE_H

#include "codecs/tiff/module/tiff_native.h"
#include "codecs/tiff/module/tiff_page.h"

typedef struct {
    hp_tiff_pixels pixels;
    hp_tiff_stack stack; /* how its pages make the reader's tensor */
    hp_tiff_page *pages; /* in the file's order */
} hp_tiff_picture;

/* Describes the image in `file` to `reader`, with its metadata. */
bool hp_tiff_find_picture(hp_tiff_picture *picture, hp_tiff_file *file, hp_reader *reader,
                          hp_error *error);

#endif
