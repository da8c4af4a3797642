/* What is learnt from a JPEG's markers, beside libjpeg: metadata, and whether its scans can hold
 * the picture that its header claims. */
#ifndef HP_IO_JPEG_MARKERS_H
#define HP_IO_JPEG_MARKERS_H

#include "io/jpeg_guard.h"
#include "io/reader.h"

enum { HP_JPEG_EXIF_MARKER = JPEG_APP0 + 1, HP_JPEG_ICC_MARKER = JPEG_APP0 + 2 };

/* Starts zeroed. */
typedef struct {
    bool has_exif;
    int profile_pieces;
    int64_t profile_bytes;
} hp_jpeg_notes;

/* Looks at the `bytes` of a segment that start `at`. The first EXIF segment sets the reader's
 * orientation, and pieces of an ICC profile join the codec's `marker_list`. No more is kept. */
bool hp_jpeg_note_segment(hp_jpeg_notes *notes, hp_reader *reader, j_decompress_ptr codec,
                          int64_t at, int64_t bytes, hp_error *error);

/* Refuses a file with too little data or too many scans. The first scan's data starts `at`. */
bool hp_jpeg_check_scans(hp_input *input, j_decompress_ptr codec, int64_t at, hp_error *error);

#endif
