#include "codecs/table.h"

const hp_codec hp_gif_codec = {
    .name = "gif",
    .title = "GIF",
    .extensions = {".gif"},
    .signatures = {HP_SIGNATURE(0, "GIF89a"), HP_SIGNATURE(0, "GIF87a")},
    .image = true,
    .module = "gif",
};
