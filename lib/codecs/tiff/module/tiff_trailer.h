/* The directories of a TIFF that is being written. They follow its strips. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_TRAILER_H
#define HP_CODECS_TIFF_MODULE_TIFF_TRAILER_H

#include "codecs/tiff/module/tiff_exif.h"
#include "codecs/writer.h"

enum { HP_TIFF_TRAILER_ENTRIES = 20 };

typedef struct {
    /* The writer sets these. Strips are numbered page after page. */
    int64_t strip_rows, strips_per_page;
    bool deflated, predicted;
    int64_t *offsets, *bytes;

    /* hp_tiff_trailer_open sets these. */
    hp_tiff_entry entries[HP_TIFF_TRAILER_ENTRIES];
    int count, page_count; /* the first page has them all, and the others only the first few */
    hp_tiff_exif exif;
    uint8_t *tables; /* room for the offsets and lengths of one page */
} hp_tiff_trailer;

/* Gathers the tags, and warns of what they cannot hold. */
bool hp_tiff_trailer_open(hp_tiff_trailer *trailer, const hp_writer *writer, hp_error *error);

/* Fills `header`, of HP_TIFF_BIG_HEADER_BYTES, for strips that end at the even offset `end`.
 * Returns whether the file is a BigTIFF, as it is if it would pass 4 GiB. */
bool hp_tiff_trailer_header(const hp_tiff_trailer *trailer, const hp_writer *writer, int64_t end,
                            uint8_t *header);

/* Writes the directories to `output`, at the same `end`. */
bool hp_tiff_trailer_write(hp_tiff_trailer *trailer, const hp_writer *writer, hp_output *output,
                           int64_t end, hp_error *error);

#endif
