#include "codecs/remnant.h"
#include "codecs/table.h"
#include "codecs/webp/riff.h"

/* WebP has no end marker, so a file that a power cut left at its full length is told by a last
 * sector of zeros, in which compressed pixels hardly ever end. */
static bool is_whole(hp_input *file)
{
    static const uint8_t zeros[512];
    uint8_t head[HP_RIFF_HEAD_BYTES] = {0}, tail[sizeof zeros];
    hp_remnant_read(file, 0, head, sizeof head);
    int64_t size = hp_webp_stated_size(head);
    int64_t first = hp_max(size - (int64_t)sizeof tail, HP_RIFF_HEAD_BYTES);
    return first < size && hp_remnant_read(file, first, tail, size - first) == size - first &&
           memcmp(tail, zeros, size - first) != 0;
}

/* Other kinds of file start with RIFF too. One that ends, or goes on in zeros, before it has said
 * which is taken for a WebP. */
static bool probe(const uint8_t *head, int64_t bytes)
{
    const char *kind = (const char *)head + 8;
    return bytes <= 8 || memcmp(kind, "WEBP", strnlen(kind, hp_min(bytes - 8, 4))) == 0;
}

const hp_codec hp_webp_codec = {
    .name = "webp",
    .title = "WebP",
    .extensions = {".webp"},
    .signatures = {HP_SIGNATURE(0, "RIFF")},
    .probe = probe,
    .image = true,
    .types = HP_BIT(HP_U8),
    .channels = HP_BIT(1) | HP_BIT(2) | HP_BIT(3) | HP_BIT(4),
    .max_side = 16383,
    .lossy = true,
    .carries = HP_CARRIES_PROFILE | HP_CARRIES_RESOLUTION | HP_CARRIES_ANIMATION,
    .takes = HP_TAKES_QUALITY | HP_TAKES_LOSSLESS | HP_TAKES_METADATA,
    .is_whole = is_whole,
    .module = "webp",
};
