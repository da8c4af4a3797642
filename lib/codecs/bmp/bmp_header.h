/* The headers of a BMP, in all the versions of Windows and OS/2. */
#ifndef HP_CODECS_BMP_BMP_HEADER_H
#define HP_CODECS_BMP_BMP_HEADER_H

#include "core/description.h"
#include "io/input.h"

typedef struct {
    int64_t width, height;
    bool bottom_up;
    int bits;           /* of a pixel, which up to 8 is an index into the palette */
    bool run_length;    /* the rows are compressed: see bmp_runs.h */
    uint32_t masks[4];  /* of red, green, blue and alpha in any other pixel; 0 for one it lacks */
    hp_palette palette; /* black past its entries */
    hp_resolution resolution;
    hp_colour colour;                     /* without the profile */
    int64_t start;                        /* of the pixels in the file */
    int64_t profile_start, profile_bytes; /* of an ICC profile, if it has any bytes */
} hp_bmp_header;

/* The codec's probe: whether `head` goes on as a BMP does. */
bool hp_bmp_probe(const uint8_t *head, int64_t bytes);

/* Reads and checks all that comes before the pixels. */
bool hp_bmp_read_header(hp_input *input, hp_bmp_header *header, hp_error *error);

/* The bytes of an uncompressed row, which is padded to a multiple of 4. */
static inline int64_t hp_bmp_stride(const hp_bmp_header *header)
{
    return (header->width * header->bits + 31) / 32 * 4;
}

#endif
