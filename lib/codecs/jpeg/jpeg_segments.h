/* What the segments of a JPEG's header say: metadata, a profile, and what else the file holds. */
#ifndef HP_CODECS_JPEG_JPEG_SEGMENTS_H
#define HP_CODECS_JPEG_JPEG_SEGMENTS_H

#include "codecs/jpeg/jpeg_guard.h"
#include "codecs/reader.h"

enum {
    HP_JPEG_EXIF_MARKER = JPEG_APP0 + 1, /* XMP has it too */
    HP_JPEG_ICC_MARKER = JPEG_APP0 + 2,  /* and so has the index of an MPO */
    HP_JPEG_PHOTOSHOP_MARKER = JPEG_APP0 + 13,
    HP_JPEG_MAX_SEGMENT_BYTES = 65533,
};

/* What comes before each piece of Photoshop's resources. Its final zero counts. */
#define HP_JPEG_PHOTOSHOP_PREFIX "Photoshop 3.0"

/* Starts zeroed. */
typedef struct {
    bool has_exif, has_xmp;
    const char *declared; /* what is said to follow the picture, as for `extras`; or NULL */
    int profile_pieces;
    int64_t profile_bytes;
    int64_t unknown_bytes; /* of segments that no output gets */
    hp_bytes photoshop;
    uint8_t *buffer; /* for one segment */
} hp_jpeg_segments_seen;

/* Whether the reader's options need the segments that start with `marker`. */
bool hp_jpeg_wants_segments(const hp_reader *reader, int marker);

/* Looks at the `bytes` of such a segment that start `at`. They set the reader's orientation and
 * metadata, and pieces of an ICC profile join the codec's `marker_list`. */
bool hp_jpeg_read_segment(hp_jpeg_segments_seen *seen, hp_reader *reader, j_decompress_ptr codec,
                          int64_t at, int64_t bytes, hp_error *error);

/* After the last of them. */
void hp_jpeg_end_segments(const hp_jpeg_segments_seen *seen, hp_reader *reader);

#endif
