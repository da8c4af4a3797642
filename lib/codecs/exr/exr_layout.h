/* Where the pieces of an OpenEXR file lie. It is a header for each of its parts, then a table of
 * the offsets of its chunks, and then the chunks. A chunk is a tile, or a few whole rows.
 *
 * All of its numbers are little-endian, as on every processor that halfpix runs on. */
#ifndef HP_CODECS_EXR_EXR_LAYOUT_H
#define HP_CODECS_EXR_EXR_LAYOUT_H

#include "core/tensor.h"
#include "io/input.h"

#define HP_EXR_SIGNATURE "v/1\x01"

typedef struct {
    int64_t size;       /* of the file */
    int parts;          /* each is a picture */
    int64_t header_end; /* of the first part */
    int64_t table_at;   /* the first part's largest level comes first there */
    bool cut;           /* the table has gaps, or the file ends before a chunk does */
    hp_range last_data; /* the last chunk's bytes; empty in a cut, deep or multi-part file */
} hp_exr_layout;

/* Fills in `layout` without decoding or allocating, and reads a pipe to its end. It fails unless
 * the headers lie wholly in the file, so no attribute can claim more bytes than the file has. */
bool hp_exr_layout_read(hp_input *input, hp_exr_layout *layout, hp_error *error);

/* Sets `error` for a file that breaks the format's rules as `cause` says, and is false. */
#define hp_exr_corrupt(error, cause)                                                               \
    hp_fail(error, "the OpenEXR file is corrupt (%s); copy or download it again", cause)

#endif
