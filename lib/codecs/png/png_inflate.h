/* Inflates a zlib stream that lies in an input, in one piece or in several. */
#ifndef HP_CODECS_PNG_PNG_INFLATE_H
#define HP_CODECS_PNG_PNG_INFLATE_H

#include <zlib.h>

#include "core/arena.h"
#include "io/input.h"

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    uint8_t *to;  /* NULL only measures and checks the stream */
    int64_t room; /* inflating stops once it has given this many bytes */

    int64_t bytes;       /* given so far */
    bool ended, damaged; /* the stream has ended with the right checksum, or never will */
    z_stream stream;
    uint8_t in[16 << 10], out[16 << 10];
} hp_inflater;

/* Inflates the next piece: `bytes` of the input from `at`. Only reading and allocating can fail.
 * Close the inflater either way. */
bool hp_inflater_feed(hp_inflater *inflater, hp_input *input, int64_t at, int64_t bytes,
                      hp_error *error);
void hp_inflater_close(hp_inflater *inflater);

/* Inflates a stream of one piece into the arena. `*data` is NULL if the stream is damaged, or if
 * `*size` comes out over `limit`. */
bool hp_inflate_piece(hp_input *input, int64_t at, int64_t bytes, int64_t limit, hp_arena *arena,
                      const uint8_t **data, int64_t *size, hp_error *error);

#endif
