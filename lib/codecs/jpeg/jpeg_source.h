/* Feeds libjpeg the bytes of an input. Where they run out, it feeds end markers instead. */
#ifndef HP_CODECS_JPEG_JPEG_SOURCE_H
#define HP_CODECS_JPEG_JPEG_SOURCE_H

#include "codecs/jpeg/jpeg_guard.h"
#include "core/tensor.h"
#include "io/input.h"

enum { HP_JPEG_MARKER_BYTES = 2, HP_JPEG_BUFFER_BYTES = 64 << 10 };

typedef struct {
    struct jpeg_source_mgr manager; /* first, so that a codec's `src` leads here */
    hp_input *input;
    hp_jpeg_guard *guard; /* a failed read jumps to it */
    bool in_header;       /* running out of bytes is then a failure */
    bool exhausted;       /* all that comes now is end markers */
    bool small_reads;     /* libjpeg gets a few bytes at a time, and so checks every Huffman code */
    int64_t offset, end;  /* of the next bytes to give libjpeg, and of those that may be read */
    int64_t held_back;    /* bytes in the buffer from `offset` on */

    const uint8_t *counted; /* the bytes of the buffer before this are in the counts below */
    int64_t zeros;          /* how many zero bytes in a row came last */
    int64_t padding;        /* the sum of such runs that a marker followed */
    bool after_ff;

    /* The bytes start after the room for a marker that is put back. */
    uint8_t buffer[HP_JPEG_MARKER_BYTES + HP_JPEG_BUFFER_BYTES];
} hp_jpeg_source;

/* Makes `source`, which may start unset, the codec's source. */
void hp_jpeg_source_attach(hp_jpeg_source *source, j_decompress_ptr codec, hp_input *input,
                           hp_jpeg_guard *guard);

/* Has a new source give a few `bytes`, and then only the `part` of its input. */
void hp_jpeg_source_splice(hp_jpeg_source *source, const uint8_t *bytes, int count, hp_range part);

/* Where in the input the next byte that libjpeg takes is. */
int64_t hp_jpeg_source_position(const hp_jpeg_source *source);

/* Says that the header is read, and that the input counts only up to `end`. */
void hp_jpeg_source_begin_scans(hp_jpeg_source *source, int64_t end);

/* Takes the next byte; -1 if there is none. */
int hp_jpeg_source_byte(hp_jpeg_source *source);

/* Takes bytes up to and including the next marker, and returns its code; -1 if there is none.
 * Sets `stray` if anything but padding came before it. */
int hp_jpeg_source_next_marker(hp_jpeg_source *source, bool *stray);

/* Makes `marker` the next thing that libjpeg takes. */
void hp_jpeg_source_put_back(hp_jpeg_source *source, int marker);

/* How many zero bytes in a row were taken last. */
int64_t hp_jpeg_source_zeros(hp_jpeg_source *source);

/* Those and the zero bytes that came just before markers, since the last call. */
int64_t hp_jpeg_source_take_padding(hp_jpeg_source *source);

#endif
