/* What is learnt from a JPEG's markers, beside libjpeg: metadata, and whether its scans can hold
 * the picture that its header claims. */
#ifndef HP_CODECS_JPEG_JPEG_MARKERS_H
#define HP_CODECS_JPEG_JPEG_MARKERS_H

#include "codecs/jpeg/jpeg_guard.h"
#include "codecs/reader.h"

enum {
    HP_JPEG_START_MARKER = 0xd8,
    HP_JPEG_SCAN_MARKER = 0xda,
    HP_JPEG_EXIF_MARKER = JPEG_APP0 + 1, /* XMP has it too */
    HP_JPEG_ICC_MARKER = JPEG_APP0 + 2,  /* and so has the index of an MPO */
};

/* Starts zeroed. */
typedef struct {
    bool has_exif, has_xmp;
    bool declares_more; /* other pictures of the same photo follow, as in an MPO */
    int profile_pieces;
    int64_t profile_bytes;
} hp_jpeg_segments_seen;

/* Looks at the `bytes` of a segment that start `at`. The first EXIF and XMP segments set the
 * reader's orientation and metadata, and pieces of an ICC profile join the codec's `marker_list`.
 */
bool hp_jpeg_read_segment(hp_jpeg_segments_seen *seen, hp_reader *reader, j_decompress_ptr codec,
                          int64_t at, int64_t bytes, hp_error *error);

/* Refuses a file with too little data or too many scans. The first scan's data starts `at`. If the
 * file is cut inside a later segment, `end` becomes where that starts, and else INT64_MAX. */
bool hp_jpeg_check_scans(hp_reader *reader, j_decompress_ptr codec, int64_t at, int64_t *end,
                         hp_error *error);

#endif
