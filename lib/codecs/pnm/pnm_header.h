/* The text of Netpbm's PBM, PGM and PPM, and of PFM, whose header is made the same way: a magic
 * number, the width, the height and one more number, with white space and comments between. */
#ifndef HP_CODECS_PNM_PNM_HEADER_H
#define HP_CODECS_PNM_PNM_HEADER_H

#include "codecs/raster/cursor.h"
#include "core/tensor.h"

typedef struct {
    const char *title; /* such as "PGM" */
    int64_t width, height;
    int channels;
    hp_type type;
    int maximum;     /* the level of white; 0 for floats */
    bool bitmap;     /* a PBM, in which 1 is black */
    bool plain;      /* the samples are decimal text */
    bool big_endian; /* of the raw samples */
    bool scaled;     /* a PFM whose scale is not written as 1 or -1 */
    int64_t start;   /* of the samples in the file */
} hp_pnm_header;

/* The codecs' probe: whether what follows the magic number in `head` may be such a header. */
bool hp_pnm_probe(const uint8_t *head, int64_t bytes);

/* Reads the header from the input's start. In a plain file, the cursor stops at the samples. */
bool hp_pnm_read_header(hp_cursor *cursor, hp_pnm_header *header);

static inline bool hp_pnm_is_space(int byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline bool hp_pnm_is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

/* The next byte of text. A comment reads as the line end that closes it. */
static inline int hp_pnm_next(hp_cursor *cursor)
{
    int byte = hp_cursor_next(cursor);
    if (byte == '#')
        while (byte != '\n' && byte != '\r' && byte != HP_CURSOR_END)
            byte = hp_cursor_next(cursor);
    return byte;
}

/* The next byte of text that is not white space. */
static inline int hp_pnm_next_mark(hp_cursor *cursor)
{
    int byte = hp_pnm_next(cursor);
    while (hp_pnm_is_space(byte))
        byte = hp_pnm_next(cursor);
    return byte;
}

/* Reads a whole number, and sets `after` to the byte that ends it. Returns -1 if something else is
 * there. One that is too large for any use comes out smaller, but still too large. */
static inline int64_t hp_pnm_next_number(hp_cursor *cursor, int *after)
{
    int byte = hp_pnm_next_mark(cursor);
    int64_t number = hp_pnm_is_digit(byte) ? 0 : -1;
    for (; hp_pnm_is_digit(byte); byte = hp_pnm_next(cursor))
        number = hp_min(number * 10 + byte - '0', HP_MAX_SAMPLES);
    *after = byte;
    return hp_pnm_is_space(byte) || byte == HP_CURSOR_END ? number : -1;
}

#endif
