/* Skims a JPEG's scans, beside libjpeg: whether they can hold the picture that its header claims,
 * and what follows them. In both functions, the first scan's data starts `at`. */
#ifndef HP_CODECS_JPEG_JPEG_SCANS_H
#define HP_CODECS_JPEG_JPEG_SCANS_H

#include "codecs/jpeg/jpeg_guard.h"
#include "codecs/reader.h"

enum { HP_JPEG_START_MARKER = 0xd8, HP_JPEG_SCAN_MARKER = 0xda };

/* Refuses a file with too little data or too many scans. If the file is cut inside a later segment,
 * `end` becomes where that starts, and else INT64_MAX. */
bool hp_jpeg_check_scans(hp_reader *reader, j_decompress_ptr codec, int64_t at, int64_t *end,
                         hp_error *error);

/* Sets `end` to where the picture ends, or to the input's end if no marker tells. */
bool hp_jpeg_find_end(hp_input *input, int64_t at, int64_t *end, hp_error *error);

#endif
