/* HEIC, which is HEVC pictures in a HEIF file. */
#include "codecs/table.h"

/* The main brand may say only that the file is HEIF, so table.h lists AVIF before this. */
const hp_codec hp_heic_codec = {
    .name = "heic",
    .title = "HEIC",
    .extensions = {".heic", ".heif", ".hif"},
    .signatures = {HP_SIGNATURE(4, "ftyphe"), HP_SIGNATURE(4, "ftypmif"),
                   HP_SIGNATURE(4, "ftypmsf")},
    .image = true,
    .module = "heif",
};
