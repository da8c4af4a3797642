/* Decodes the rows of the usual PNG several times as fast as libpng: one that is whole and not
 * interlaced, with 8 or 16 bits. It reports no damage. At any doubt it stops, and libpng takes
 * over. */
#ifndef HP_CODECS_PNG_PNG_FAST_ROWS_H
#define HP_CODECS_PNG_PNG_FAST_ROWS_H

#include "codecs/reader.h"

/* It holds 32 rows, so longer ones are left to libpng, which holds two. */
enum { HP_PNG_MAX_FAST_ROW_BYTES = 256 << 10 };

typedef struct hp_png_fast_rows hp_png_fast_rows;

/* The IDAT chunks at `chunks` hold the reader's tensor or, if there is a `palette`, indices into
 * that. The result lies in the reader's arena, and is NULL on failure. */
hp_png_fast_rows *hp_png_fast_rows_open(hp_reader *reader, hp_range chunks,
                                        const hp_palette *palette, hp_error *error);

/* As hp_reader's `read`. Returns the row after those that it has filled, which is short of
 * `rows.end` if it has stopped, or -1 if the input cannot be read. It fills the image's last row
 * only if the checksums are right. */
int64_t hp_png_fast_rows_read(hp_png_fast_rows *fast, const hp_view *view, hp_range rows,
                              hp_error *error);

#endif
