/* Finds the frames among the blocks of a GIF, without decoding them. It needs no giflib, so that a
 * file can be told to be animated before the module is loaded. */
#ifndef HP_CODECS_GIF_GIF_BLOCKS_H
#define HP_CODECS_GIF_GIF_BLOCKS_H

#include "io/input.h"

enum { HP_GIF_BUFFER_BYTES = 16 << 10, HP_GIF_BLOCK_BYTES = 255, HP_GIF_OPAQUE = -1 };

/* A place in a file. Set `input`, and zero the rest. */
typedef struct {
    hp_input *input;
    int64_t position; /* may be moved at will */
    bool ran_out;     /* bytes past the end have been asked for */
    bool failed;      /* the input could not be read, as `error` says */
    hp_error error;
    int64_t buffer_start, buffer_end; /* in the input */
    uint8_t buffer[HP_GIF_BUFFER_BYTES];
} hp_gif_cursor;

/* Copies the next `count` bytes, which are at most a buffer, and returns how many there were. */
int hp_gif_take(hp_gif_cursor *cursor, uint8_t *to, int count);

/* Data comes in blocks that each start with their length. Copies the next one, and returns that
 * length, which is 0 after the last. */
int hp_gif_take_block(hp_gif_cursor *cursor, uint8_t block[HP_GIF_BLOCK_BYTES]);

typedef struct {
    int64_t start, end; /* in the file, from its descriptor on; `start` is 0 if that is cut off */
    bool cut;           /* the file ends within it */
    int code_size;      /* of its LZW data */
    int transparent;    /* an index, or HP_GIF_OPAQUE */
    int disposal;       /* as GIF numbers them; one that states none has that of the frame before */
    int milliseconds;
    int64_t profile; /* where the blocks of an ICC profile before it start, or 0 */
    int plays;       /* of the whole animation, as stated so far; 0 for ever */
} hp_gif_frame;

/* Replaces `frame` with the next one, or with the first if it is zeroed. Returns false, and leaves
 * it as it is, if there is none or the cursor has failed. */
bool hp_gif_next_frame(hp_gif_cursor *cursor, hp_gif_frame *frame);

#endif
