/* Turns a BMP's pixels, which are indices or fields of bits, into samples. */
#ifndef HP_CODECS_BMP_BMP_PIXELS_H
#define HP_CODECS_BMP_BMP_PIXELS_H

#include "codecs/bmp/bmp_header.h"
#include "codecs/reader.h"

typedef struct {
    int bits;
    /* What the samples are. `max_level` is as a reader's. */
    int channels, max_level;
    hp_type type;
    bool indices;

    uint8_t colours[256][3]; /* the samples of each index */
    struct {
        int shift;
        uint32_t largest;
        uint8_t levels[256]; /* of each value, if the samples are HP_U8 */
    } fields[4];
    bool whole_bytes; /* each field is one */
} hp_bmp_pixels;

/* Indices stay as they are if the options ask for that. A gray palette is not worth keeping. */
void hp_bmp_pixels_plan(hp_bmp_pixels *pixels, const hp_bmp_header *header,
                        const hp_read_options *options);

/* Converts `count` pixels, the first of which starts the byte at `stored`. */
void hp_bmp_pixels_unpack(const hp_bmp_pixels *pixels, const uint8_t *stored, void *samples,
                          int64_t count);

#endif
