/* AVIF, which is AV1 pictures in a HEIF file. */
#include <string.h>

#include "codecs/heif/heif_boxes.h"
#include "codecs/remnant.h"
#include "codecs/table.h"

/* A file starts with its main brand, a version, and further brands. The main one may say only that
 * it is HEIF. */
static bool is_avif(const uint8_t *head, int64_t bytes)
{
    for (int64_t at = 8; at + 4 <= bytes && at < head[3]; at += 4)
        if (memcmp(head + at, "avif", 4) == 0 || memcmp(head + at, "avis", 4) == 0)
            return true;
    return false;
}

/* The pictures come last, and AV1 data ends with a bit that is set, not with zeros. */
static bool is_whole(hp_input *file)
{
    uint8_t last = 0;
    return hp_heif_is_whole(file) && hp_remnant_read(file, file->size - 1, &last, 1) && last;
}

const hp_codec hp_avif_codec = {
    .name = "avif",
    .title = "AVIF",
    .extensions = {".avif"},
    .signatures = {HP_SIGNATURE(4, "ftypavi"), HP_SIGNATURE(4, "ftypmif"),
                   HP_SIGNATURE(4, "ftypmsf")},
    .probe = is_avif,
    .image = true,
    .types = HP_LEVEL_TYPES,
    .channels = HP_BIT(1) | HP_BIT(2) | HP_BIT(3) | HP_BIT(4),
    .max_side = 32768, /* libavif reads no more, unless it is asked to */
    .lossy = true,
    .carries = HP_CARRIES_PROFILE | HP_CARRIES_GRAY_PROFILE | HP_CARRIES_COLOUR_CODES |
               HP_CARRIES_RESOLUTION,
    .takes = HP_TAKES_QUALITY | HP_TAKES_CHROMA | HP_TAKES_LOSSLESS | HP_TAKES_METADATA,
    .is_whole = is_whole,
    .module = "avif",
};
