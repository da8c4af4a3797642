/* The two functions of the AVIF codec, and what they share. */
#ifndef HP_CODECS_AVIF_MODULE_AVIF_MODULE_H
#define HP_CODECS_AVIF_MODULE_AVIF_MODULE_H

#include <avif/avif.h>

#include "codecs/codec.h"

bool hp_avif_open_reader(hp_reader *reader, hp_error *error);
bool hp_avif_open_writer(hp_writer *writer, hp_error *error);

/* How finely the input is coded. This is a description's `native`. */
typedef struct {
    uint8_t quality; /* the least --quality that is as fine; see hp_writer_quality */
    uint8_t depth;
    bool full_chroma; /* it is not halved both ways */
} hp_avif_coding;

/* libavif's quantiser for a quality. AV1's own is four times that. */
static inline int hp_avif_quantiser(int quality)
{
    return ((100 - quality) * AVIF_QUANTIZER_WORST_QUALITY + 50) / 100;
}

/* Before version 1.1, libavif aborts when memory runs out. So its large blocks come from the first
 * of these functions, and the second checks that there is room for `bytes` more, and some to spare.
 * The image owns the planes. */
bool hp_avif_allocate_planes(avifImage *image, bool alpha, hp_error *error);
bool hp_avif_check_room(int64_t bytes, hp_error *error);

#define hp_avif_out_of_memory(error) hp_fail_memory(error, "out of memory for the AVIF")

#endif
