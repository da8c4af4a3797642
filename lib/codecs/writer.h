/* Writes the rows of any output file. */
#ifndef HP_CODECS_WRITER_H
#define HP_CODECS_WRITER_H

#include "codecs/format.h"
#include "codecs/metadata/metadata.h"
#include "core/tensor.h"
#include "io/output.h"

enum { HP_JPEG_MAX_SIDE = 65500 };

typedef struct {
    int quality;      /* JPEG, 1 to 100 */
    bool full_chroma; /* JPEG 4:4:4, else 4:2:0 */
    bool small;       /* PNG: a smaller file, slowly */
} hp_write_options;

typedef struct hp_writer hp_writer;
struct hp_writer {
    /* The caller sets these, and zeroes the rest. An image is one item of interleaved integers,
     * with 1 to 4 channels for PNG, and 1 or 3 of 8 bits for JPEG. */
    hp_format format;
    hp_write_options options;
    hp_tensor tensor;
    hp_dims dims;                /* of an array */
    const hp_colour *colour;     /* of an image */
    const hp_palette *palette;   /* of a PNG */
    const hp_metadata *metadata; /* to copy to an image, or NULL */
    int applied_orientation;     /* the EXIF orientation that loading has applied; 1 for none */
    hp_warnings *warnings;       /* for what the file cannot hold */
    hp_output *output;
    hp_arena *arena;

    /* Takes all rows in order. Rows that span items cover them whole. */
    bool (*write)(hp_writer *writer, const hp_view *view, hp_range rows, hp_error *error);
    int64_t least_rows; /* fewer at a time are slow or, for a pipe, out of order */

    /* If not NULL, each strip of exactly `least_rows` first goes through this, on any thread,
     * reading also the row above it. The packets are then the rows that `write` takes. */
    bool (*pack)(const hp_writer *writer, const hp_view *view, hp_range rows, void *scratch,
                 void *packet, hp_error *error);
    int64_t scratch_bytes, packet_bytes;

    void *state;
    void (*release)(hp_writer *writer);
};

/* Writes the header. The last row completes the file, which the caller then commits. The writer
 * must stay where it is, and be closed whether or not this succeeds. */
bool hp_writer_open(hp_writer *writer, hp_error *error);
void hp_writer_close(hp_writer *writer);

#endif
