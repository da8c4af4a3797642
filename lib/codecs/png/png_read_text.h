/* Finds XMP and EXIF in a PNG's chunks of text, for --keep-metadata. */
#ifndef HP_CODECS_PNG_PNG_READ_TEXT_H
#define HP_CODECS_PNG_PNG_READ_TEXT_H

#include "codecs/png/png_read_metadata.h"

/* Takes each intact chunk in order, and records what a tEXt, zTXt or iTXt holds unless the file has
 * given that already. Such EXIF is only copied: its orientation is not applied. */
bool hp_png_read_text(hp_png_chunks_seen *seen, hp_reader *reader, const hp_png_chunk *chunk,
                      hp_error *error);

#endif
