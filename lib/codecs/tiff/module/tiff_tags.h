/* How a writer's picture is laid out in pages and strips, and the tags that say so. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_TAGS_H
#define HP_CODECS_TIFF_MODULE_TIFF_TAGS_H

#include "codecs/metadata/exif.h"
#include "codecs/tiff/module/tiff_native.h"
#include "codecs/writer.h"

typedef struct {
    hp_tiff_native native;
    /* An item has a page for each slice, or `groups` of them if its channels are kept apart. */
    int samples, groups; /* samples in a page's pixel, and pages for one slice */
    int64_t item_pages;
    int bits;
    int64_t row_bytes, strip_rows, page_strips;
    bool indexed, deflated, predicted;
    bool whole_stack; /* it is the first of a sequence whose pages make the input's stack */

    /* Both lists lack the values of the two tags that place the strips. */
    hp_tiff_tags first, further; /* the picture's first page, and its others */
    hp_exif exif;
} hp_tiff_layout;

/* Fills in `layout`, and warns of what the tags cannot hold. */
bool hp_tiff_lay_out(hp_tiff_layout *layout, const hp_writer *writer, hp_error *error);

#endif
