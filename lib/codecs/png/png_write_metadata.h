/* Writes the PNG chunks that describe the pixels: colour, resolution, and other metadata. libpng
 * gets them ready-made, since it leaves out a profile that it finds any fault with. */
#ifndef HP_CODECS_PNG_PNG_WRITE_METADATA_H
#define HP_CODECS_PNG_PNG_WRITE_METADATA_H

#include <png.h>

#include "codecs/writer.h"

typedef struct {
    const hp_colour *colour;
    hp_metadata metadata;
    hp_bytes iptc_text;      /* as a raw profile, or none */
    uint8_t *packed_profile; /* deflated, or NULL */
    unsigned long packed_bytes;
} hp_png_output_chunks;

/* Prepares the writer's chunks, in its arena. */
bool hp_png_prepare_metadata(hp_png_output_chunks *chunks, const hp_writer *writer,
                             hp_error *error);

/* Writes the chunks, which belong before the palette. A failure jumps as libpng's own do. */
void hp_png_write_metadata(png_structp png, const hp_png_output_chunks *chunks);

#endif
