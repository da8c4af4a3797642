/* Walks a PNG's chunks, beside libpng, to find out whether the file is whole. */
#ifndef HP_CODECS_PNG_PNG_CHUNKS_H
#define HP_CODECS_PNG_PNG_CHUNKS_H

#include "codecs/reader.h"

typedef struct {
    int64_t end;        /* of the bytes worth decoding */
    int64_t compressed; /* bytes of pixel data */
    hp_range pixels;    /* from the start of the first IDAT chunk to the end of the last */
    bool cut;
    /* The IDAT chunks follow each other, and after them come only optional chunks and a sound IEND.
     * So past the header, libpng could find fault with nothing but their data. */
    bool orderly;
} hp_png_extent;

/* Skims the whole file, because the orientation may follow the pixels and is needed before them.
 * That also finds a cut file before anything is allocated. Sets the reader's orientation, colour
 * and metadata. */
bool hp_png_skim_chunks(hp_reader *reader, hp_png_extent *extent, hp_error *error);

/* Inflates the pixel data of a whole file, to find damage or a wrong checksum. */
bool hp_png_check_pixel_data(hp_reader *reader, hp_error *error);

/* See hp_codec's `measure`. */
int64_t hp_png_measure(hp_input *stream, int64_t limit, hp_error *error);

#endif
