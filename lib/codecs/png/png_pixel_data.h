/* Inflates a PNG's IDAT chunks with ISA-L, a piece at a time, and checks both their checksums.
 *
 * It takes one kind of stream that zlib refuses: one with a Huffman code that leaves some patterns
 * of bits unused. Such a stream has only one meaning, and its checksums must still be right. */
#ifndef HP_CODECS_PNG_PNG_PIXEL_DATA_H
#define HP_CODECS_PNG_PNG_PIXEL_DATA_H

#include <isa-l/igzip_lib.h>

#include "core/tensor.h"
#include "io/input.h"

enum { HP_PNG_GATHERED_BYTES = 64 << 10 };

typedef struct {
    /* The data is damaged or unusual, and libpng must judge it. Nothing more is inflated. */
    bool doubtful;

    hp_input *input;
    hp_range unread; /* of the input */
    int64_t left;    /* of the data of the chunk under way */
    uint32_t crc;    /* of that chunk so far */
    struct inflate_state inflater;
    uint8_t gathered[HP_PNG_GATHERED_BYTES];
} hp_png_pixel_data;

/* These fail only if the input cannot be read. */

/* `chunks` is a part of the input that holds only IDAT chunks, which should inflate to `total`
 * bytes. `data` needs no setting up. */
bool hp_png_pixel_data_open(hp_png_pixel_data *data, hp_input *input, hp_range chunks,
                            int64_t total, hp_error *error);

/* Inflates the next `bytes`, fewer than 2^32. They are good unless the data is then doubtful. */
bool hp_png_pixel_data_read(hp_png_pixel_data *data, uint8_t *to, int64_t bytes, hp_error *error);

/* Checks that the data ends here, with the right checksums. */
bool hp_png_pixel_data_finish(hp_png_pixel_data *data, hp_error *error);

#endif
