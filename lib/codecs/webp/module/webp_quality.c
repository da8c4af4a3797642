/* libwebp does not tell a frame's quantisers, so this reads them: see RFC 6386, 7.3 and 19.2. */
#include "codecs/webp/module/webp_quality.h"

#include <string.h>

#include "codecs/take.h"

/* VP8's arithmetic decoder, for bits that are as likely 0 as 1. */
typedef struct {
    hp_bytes rest;
    unsigned value, range, used_bits;
} bit_reader;

static int take_bits(bit_reader *from, int count)
{
    int number = 0;
    while (count--) {
        unsigned split = (from->range + 1) / 2, bit = from->value >> 8 >= split;
        from->value -= bit * split << 8;
        for (from->range = bit ? from->range - split : split; from->range < 128; from->range *= 2) {
            from->value *= 2;
            if (++from->used_bits % 8 == 0)
                from->value |= (unsigned)hp_take(&from->rest, 1);
        }
        number = 2 * number + (int)bit;
    }
    return number;
}

/* A flag, and if it is set, a number of that many bits and its sign. */
static int take_optional(bit_reader *from, int bits)
{
    if (!take_bits(from, 1))
        return 0;
    int number = take_bits(from, bits);
    return take_bits(from, 1) ? -number : number;
}

/* A frame has a quantiser from 0 to 127. It may have four segments with one each, which either
 * replace that or are added to it. */
static int finest_quantiser(hp_bytes frame)
{
    enum { HEAD_BYTES = 10, SEGMENTS = 4, FILTER_BITS = 10, FILTER_CHANGES = 8 };
    hp_take_bytes(&frame, HEAD_BYTES);
    unsigned start = (unsigned)hp_take(&frame, 2);
    bit_reader from = {frame, start, 255};
    take_bits(&from, 2); /* the colour space */
    int64_t least = 0;
    bool segmented = take_bits(&from, 1), absolute = false;
    bool has_map = segmented && take_bits(&from, 1);
    if (segmented && take_bits(&from, 1)) {
        absolute = take_bits(&from, 1);
        least = INT8_MAX;
        for (int i = 0; i < SEGMENTS; i++)
            least = hp_min(least, take_optional(&from, 7));
        for (int i = 0; i < SEGMENTS; i++)
            take_optional(&from, 6); /* its filter */
    }
    for (int i = 0; has_map && i < SEGMENTS - 1; i++)
        take_bits(&from, 8 * take_bits(&from, 1));
    take_bits(&from, FILTER_BITS);
    bool adjusts_filter = take_bits(&from, 1);
    if (adjusts_filter && take_bits(&from, 1))
        for (int i = 0; i < FILTER_CHANGES; i++)
            take_optional(&from, 6);
    take_bits(&from, 2); /* the number of partitions */
    return (int)hp_clamp(least + (absolute ? 0 : take_bits(&from, 7)), 0, INT8_MAX);
}

int hp_webp_quality_of(hp_bytes chunks)
{
    for (uint32_t size; chunks.size >= 8; hp_take_bytes(&chunks, (uint64_t)size + size % 2)) {
        const uint8_t *head = hp_take_bytes(&chunks, 8).data;
        memcpy(&size, head + 4, sizeof size);
        if (memcmp(head, "VP8 ", 4) != 0)
            continue;
        /* The inverse of libwebp's rule from quality 75 up: 127 * (1 - cbrt(quality / 50 - 1)). */
        int fineness = INT8_MAX - 1 - finest_quantiser(chunks);
        return 51 + 50 * fineness * fineness * fineness / (INT8_MAX * INT8_MAX * INT8_MAX);
    }
    return 0;
}
