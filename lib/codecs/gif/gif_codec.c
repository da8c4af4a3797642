#include "codecs/gif/gif_blocks.h"
#include "codecs/table.h"

#define GIF_CODEC                                                                                  \
    .name = "gif", .title = "GIF", .extensions = {".gif"},                                         \
    .signatures = {HP_SIGNATURE(0, "GIF89a"), HP_SIGNATURE(0, "GIF87a")}, .image = true,           \
    .module = "gif"

/* A PNG would hold only its first frame. */
static const hp_codec animated = {GIF_CODEC, .written_as = &hp_webp_codec};

static const hp_codec *variant(hp_input *file)
{
    hp_gif_cursor cursor = {.input = file};
    hp_gif_frame frame = {0};
    int frames = 0;
    while (frames < 2 && hp_gif_next_frame(&cursor, &frame))
        frames++;
    return frames == 2 ? &animated : &hp_gif_codec;
}

const hp_codec hp_gif_codec = {GIF_CODEC, .variant = variant};
