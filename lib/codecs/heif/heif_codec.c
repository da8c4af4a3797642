/* HEIC and AVIF, which are one container, HEIF, around HEVC or AV1. */
#include <string.h>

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

const hp_codec hp_avif_codec = {
    .name = "avif",
    .title = "AVIF",
    .extensions = {".avif"},
    .signatures = {HP_SIGNATURE(4, "ftypavi"), HP_SIGNATURE(4, "ftypmif"),
                   HP_SIGNATURE(4, "ftypmsf")},
    .probe = is_avif,
    .image = true,
    .module = "heif",
};

const hp_codec hp_heic_codec = {
    .name = "heic",
    .title = "HEIC",
    .extensions = {".heic", ".heif", ".hif"},
    .signatures = {HP_SIGNATURE(4, "ftyphe"), HP_SIGNATURE(4, "ftypmif"),
                   HP_SIGNATURE(4, "ftypmsf")},
    .image = true,
    .module = "heif",
};
