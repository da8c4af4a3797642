/* Turns a BMP's pixels, which are indices or fields of bits, into samples. */
#ifndef HP_CODECS_BMP_BMP_PIXELS_H
#define HP_CODECS_BMP_BMP_PIXELS_H

#include "codecs/bmp/bmp_header.h"
#include "core/types.h"

typedef struct {
    int bits;
    /* What the samples are. `max_level` is as a reader's. */
    int channels, max_level;
    hp_type type;

    uint8_t colours[256][3]; /* the samples of each index */
    struct {
        int shift;
        uint32_t largest;
        uint8_t levels[256]; /* of each value, if the samples are HP_U8 */
    } fields[4];
    bool whole_bytes; /* each field is one */
} hp_bmp_pixels;

/* With `indexed`, indices stay as they are. */
void hp_bmp_pixels_plan(hp_bmp_pixels *pixels, const hp_bmp_header *header, bool indexed);

/* Converts `count` pixels, the first of which starts the byte at `stored`. */
void hp_bmp_pixels_unpack(const hp_bmp_pixels *pixels, const uint8_t *stored, void *samples,
                          int64_t count);

#endif
