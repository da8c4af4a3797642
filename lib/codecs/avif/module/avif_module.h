/* The two functions of the AVIF codec, and what they share. */
#ifndef HP_CODECS_AVIF_MODULE_AVIF_MODULE_H
#define HP_CODECS_AVIF_MODULE_AVIF_MODULE_H

#include <avif/avif.h>

#include "codecs/codec.h"

bool hp_avif_open_reader(hp_reader *reader, hp_error *error);
bool hp_avif_open_writer(hp_writer *writer, hp_error *error);

/* A description's `native` is this one byte, if the input's chroma is not halved both ways. */
#define HP_AVIF_FULL_CHROMA ((hp_bytes){(const uint8_t *)"C", 1})

/* Before version 1.1, libavif aborts when memory runs out. So its large blocks come from the first
 * of these functions, and the second checks that there is room for `bytes` more, and some to spare.
 * The image owns the planes. */
bool hp_avif_allocate_planes(avifImage *image, bool alpha, hp_error *error);
bool hp_avif_check_room(int64_t bytes, hp_error *error);

#define hp_avif_out_of_memory(error) hp_fail_memory(error, "out of memory for the AVIF")

#endif
