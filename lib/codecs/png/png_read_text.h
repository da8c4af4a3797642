/* What a PNG's chunks of text hold, for --keep-metadata: comments, XMP, IPTC, and EXIF too. */
#ifndef HP_CODECS_PNG_PNG_READ_TEXT_H
#define HP_CODECS_PNG_PNG_READ_TEXT_H

#include "codecs/png/png_read_metadata.h"

/* ImageMagick, GIMP and Exiv2 write this, and a kind, as the keyword of a block in hexadecimal. */
#define HP_PNG_RAW_PROFILE "Raw profile type "

/* A tIME chunk travels as a comment with this keyword, and a text of this form. */
#define HP_PNG_TIME_KEYWORD "Modification Time"
#define HP_PNG_TIME_FORMAT "%04u-%02u-%02uT%02u:%02u:%02uZ"
enum { HP_PNG_TIME_BYTES = 7 };

/* Takes each intact chunk in order, and records what a tEXt, zTXt, iTXt or tIME holds. The first
 * XMP, IPTC and EXIF hold. Such EXIF is only copied: its orientation is not applied. */
bool hp_png_read_text(hp_png_chunks_seen *seen, hp_reader *reader, const hp_png_chunk *chunk,
                      hp_error *error);

#endif
