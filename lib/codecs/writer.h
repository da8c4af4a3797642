/* A writer takes the rows of one output, whatever its format. open.h opens and closes it. This is
 * the contract between the pipeline, which calls `write`, and the codec. */
#ifndef HP_CODECS_WRITER_H
#define HP_CODECS_WRITER_H

#include "codecs/codec.h"
#include "core/description.h"

/* A file of several pages or frames. Each has a writer of its own on the same output, which is
 * closed before the next is opened. The last row of the last one completes the file. */
typedef struct {
    int64_t index, count; /* `index` is that of the picture being written, from 0 */
    void *state;          /* the codec's own, from one picture to the next; NULL at first */
    /* The codec sets this with `state`. The caller calls it at the end, also after a failure. */
    void (*release)(void *state);
} hp_sequence;

struct hp_writer {
    /* The caller sets these, and zeroes the rest. The tensor is within what the format states: an
     * image is one item, and is interleaved unless the format is `planar` or it has one channel. */
    const hp_codec *format;
    hp_write_options options;
    hp_tensor tensor;
    hp_dims dims; /* of an array */
    /* Of an image: as much as the format `carries`. Levels fill their type, so a `max_level` here
     * is the one to rescale them to, where the format can store such. */
    hp_description description;
    hp_sequence *sequence;   /* NULL unless the picture is one of several pages or frames */
    int applied_orientation; /* the EXIF orientation that loading has applied; 1 for none */
    hp_warnings *warnings;   /* for what the file cannot hold */
    hp_output *output;       /* may be a pipe, which takes bytes only in order */
    hp_arena *arena;         /* lasts until the writer is closed; for one thread at a time */

    /* The codec's open_writer sets the rest.
     *
     * `write` takes `rows` of every plane of `view`. It gets all rows in order, one call at a time,
     * and completes the file with the last. Each call but an item's last has a multiple of
     * `least_rows`. Rows that span items cover them whole. */
    bool (*write)(hp_writer *writer, const hp_view *view, hp_range rows, hp_error *error);
    int64_t least_rows;

    /* Optional, to compress on all threads. Each strip of `least_rows` first goes through `pack`,
     * on any thread, which may also read the row above it. It may use `scratch_bytes` at `scratch`,
     * and fills up to `packet_bytes` at `packet`. Row i of the view that `write` takes is then the
     * packet of strip i. */
    bool (*pack)(const hp_writer *writer, const hp_view *view, hp_range rows, void *scratch,
                 void *packet, hp_error *error);
    int64_t scratch_bytes, packet_bytes;

    void *state; /* the codec's own */
    /* Optional. Frees what is not in the arena, also after open_writer has failed. */
    void (*release)(hp_writer *writer);
};

/* For codecs: sets `metadata` to the writer's, updated to the output's size, resolution and
 * orientation. */
bool hp_writer_metadata(const hp_writer *writer, hp_metadata *metadata, hp_error *error);

/* For a codec whose `native` starts with a byte for the input's quality: the one to write at. */
int hp_writer_quality(const hp_writer *writer);

#define HP_PROFILE_LEFT_OUT                                                                        \
    "its ICC profile is damaged or not for its channels, and is left out of the output"

#endif
