#include "codecs/colour/profile.h"

#include <string.h>

static int64_t big_endian_word(const uint8_t *at)
{
    return (int64_t)at[0] << 24 | at[1] << 16 | at[2] << 8 | at[3];
}

int64_t hp_profile_length(const uint8_t *data, int64_t bytes)
{
    enum { SIGNATURE_AT = 36, TAG_COUNT_AT = 128, TAGS_AT = 132, TAG_BYTES = 12 };
    if (bytes < TAGS_AT || memcmp(data + SIGNATURE_AT, "acsp", 4) != 0)
        return 0;
    int64_t length = big_endian_word(data);
    int64_t tags_end = TAGS_AT + TAG_BYTES * big_endian_word(data + TAG_COUNT_AT);
    if (length > bytes || tags_end > length)
        return 0;
    /* A tag is a name, an offset and a size. */
    for (const uint8_t *tag = data + TAGS_AT; tag < data + tags_end; tag += TAG_BYTES)
        if (big_endian_word(tag + 4) + big_endian_word(tag + 8) > length)
            return 0;
    return length;
}

void hp_profile_set(hp_colour *colour, const uint8_t *data, int64_t bytes)
{
    colour->profile.size = hp_profile_length(data, bytes);
    colour->profile.data = colour->profile.size ? data : NULL;
    colour->profile_unusable = !colour->profile.data;
}
