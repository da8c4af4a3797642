/* What is learnt from a PNG's chunks, beside libpng. */
#ifndef HP_IO_PNG_CHUNKS_H
#define HP_IO_PNG_CHUNKS_H

#include "io/reader.h"

/* Skims the whole file, because the orientation may follow the pixels and is needed before them.
 * That also finds a cut file, or one too small for `sample_bytes`, before anything is allocated.
 * Sets the reader's orientation and colour chunks; its profile must be set already. */
bool hp_png_skim_chunks(hp_reader *reader, int64_t sample_bytes, hp_error *error);

#endif
