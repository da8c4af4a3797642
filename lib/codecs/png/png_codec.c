#include "codecs/png/png_codec.h"

#include <string.h>

#include "codecs/png/png_chunks.h"
#include "codecs/remnant.h"
#include "codecs/table.h"

static bool is_whole(hp_input *file)
{
    static const char last_checksum[] = "\xae\x42\x60\x82";
    char found[sizeof last_checksum] = "";
    hp_error unused;
    int64_t end = hp_png_measure(file, file->size, &unused);
    return end >= 4 && hp_remnant_read(file, end - 4, found, 4) && !strcmp(found, last_checksum);
}

const hp_codec hp_png_codec = {
    .name = "png",
    .title = "PNG",
    .extensions = {".png"},
    .signatures = {HP_SIGNATURE(0, "\x89PNG\r\n\x1a\n")},
    .image = true,
    .types = HP_LEVEL_TYPES,
    .channels = HP_BIT(1) | HP_BIT(2) | HP_BIT(3) | HP_BIT(4),
    .carries = HP_CARRIES_PALETTE | HP_CARRIES_PALETTE_ALPHA | HP_CARRIES_PROFILE |
               HP_CARRIES_GRAY_PROFILE | HP_CARRIES_COLOUR_CODES | HP_CARRIES_GAMMA |
               HP_CARRIES_RESOLUTION,
    .takes = HP_TAKES_COMPRESSION | HP_TAKES_METADATA,
    .is_whole = is_whole,
    .measure = hp_png_measure,
    .functions = {hp_png_open_reader, hp_png_open_writer},
};
