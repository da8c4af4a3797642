/* Run-length coded BMP. Its rows are mostly stored last first, and have no fixed place, so one pass
 * over the file checks it and notes where each starts. Any rows can then be decoded alone. */
#ifndef HP_CODECS_BMP_BMP_RUNS_H
#define HP_CODECS_BMP_BMP_RUNS_H

#include "codecs/bmp/bmp_pixels.h"
#include "codecs/reader.h"

typedef struct hp_bmp_runs hp_bmp_runs;

/* Makes that pass, for a reader that has its image set. The header and `pixels` must last as long
 * as the reader. NULL on failure. */
hp_bmp_runs *hp_bmp_runs_open(hp_reader *reader, const hp_bmp_header *header,
                              const hp_bmp_pixels *pixels, hp_error *error);

/* Does the work of the reader's `read`, on any thread. Pixels that the file skips, or that a cut
 * one lacks, are index 0, or black if there is no palette. */
bool hp_bmp_runs_read(const hp_bmp_runs *runs, const hp_view *view, hp_range rows, hp_error *error);

#endif
