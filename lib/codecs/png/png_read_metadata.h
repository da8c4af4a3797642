/* Reads the PNG chunks that describe the pixels: colour, orientation and other metadata. libpng is
 * not asked for them, since what it accepts and how it says so differ from version to version. */
#ifndef HP_CODECS_PNG_PNG_READ_METADATA_H
#define HP_CODECS_PNG_PNG_READ_METADATA_H

#include <string.h>

#include "codecs/reader.h"

enum { HP_PNG_FIELD_BYTES = 4 }; /* of a chunk's length, of its name and of its checksum */
enum { HP_PNG_MAX_KEYWORD_BYTES = 80 };

#define HP_PNG_XMP_KEYWORD "XML:com.adobe.xmp"
#define HP_METRES_PER_INCH 0.0254

typedef struct {
    char name[HP_PNG_FIELD_BYTES + 1];
    int64_t at, bytes; /* of its data */
} hp_png_chunk;

static inline bool hp_png_chunk_is(const hp_png_chunk *chunk, const char *name)
{
    return strcmp(chunk->name, name) == 0;
}

/* Starts zeroed. */
typedef struct {
    bool after_pixels, has_exif, has_exif_text, has_xmp, has_profile;
    int64_t text_bytes;    /* loaded so far */
    int64_t unknown_bytes; /* of chunks that no output gets */
} hp_png_chunks_seen;

/* Takes each intact chunk in order, and records in the reader what it says. */
bool hp_png_read_metadata(hp_png_chunks_seen *seen, hp_reader *reader, const hp_png_chunk *chunk,
                          hp_error *error);

#endif
