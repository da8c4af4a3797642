/* Turns a TIFF's decompressed samples into the rows that a reader delivers. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_ROWS_H
#define HP_CODECS_TIFF_MODULE_TIFF_ROWS_H

#include "codecs/tiff/module/tiff_pixels.h"

/* Part of one row of a strip or tile, decompressed and in the machine's byte order. */
typedef struct {
    const uint8_t *data;
    int64_t x, width;
    int first_sample, samples; /* those of each pixel that it holds: one, or all */
} hp_tiff_run;

/* The scratch memory that hp_tiff_place_run needs for each sample of a run. */
enum { HP_TIFF_SCRATCH_BYTES = 8 };

/* Puts `run` in row `y` of slice `z`. Returns how many samples were lost, as hp_decode_opaque. */
int64_t hp_tiff_place_run(const hp_tiff_pixels *pixels, const hp_reader *reader, hp_tiff_run run,
                          const hp_view *view, int64_t z, int64_t y, void *scratch);

/* Whether hp_tiff_finish_row has work to do, for which the tensor must be interleaved. */
bool hp_tiff_rows_need_finishing(const hp_tiff_pixels *pixels);

/* Once all samples of a row are placed: undoes associated alpha, and turns ink into light. */
void hp_tiff_finish_row(const hp_tiff_pixels *pixels, const hp_reader *reader, uint8_t *row);

#endif
