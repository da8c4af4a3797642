/* The start of a WebP file: "RIFF", the length of what follows that, and "WEBP". */
#ifndef HP_CODECS_WEBP_RIFF_H
#define HP_CODECS_WEBP_RIFF_H

#include <stdint.h>
#include <string.h>

enum { HP_RIFF_HEAD_BYTES = 12 };

/* The size that `head` gives its file; 0 if it starts no WebP. */
static inline int64_t hp_webp_stated_size(const uint8_t head[HP_RIFF_HEAD_BYTES])
{
    if (memcmp(head, "RIFF", 4) != 0 || memcmp(head + 8, "WEBP", 4) != 0)
        return 0;
    return 8 + (head[4] | head[5] << 8 | head[6] << 16 | (int64_t)head[7] << 24);
}

static inline void hp_webp_state_size(uint8_t head[HP_RIFF_HEAD_BYTES], int64_t size)
{
    for (int i = 0; i < 4; i++)
        head[4 + i] = (uint8_t)((size - 8) >> 8 * i);
}

#endif
