/* Takes fields off the start of some bytes. Nothing fails: past their end, all is zeros. */
#ifndef HP_CODECS_TAKE_H
#define HP_CODECS_TAKE_H

#include "core/bytes.h"
#include "core/sizes.h"

/* Takes that many `bytes`, or as many as there are. */
static inline hp_bytes hp_take_bytes(hp_bytes *from, uint64_t bytes)
{
    hp_bytes taken = {from->data, bytes < (uint64_t)from->size ? (int64_t)bytes : from->size};
    if (taken.size)
        *from = (hp_bytes){from->data + taken.size, from->size - taken.size};
    return taken;
}

/* Takes a big-endian number. */
static inline uint64_t hp_take(hp_bytes *from, int bytes)
{
    hp_bytes taken = hp_take_bytes(from, bytes);
    uint64_t number = 0;
    for (int i = 0; i < bytes; i++)
        number = number << 8 | (i < taken.size ? taken.data[i] : 0);
    return number;
}

typedef struct {
    hp_bytes bytes;
    int64_t used; /* bits, which may go past the end */
} hp_bits;

/* Takes a number with its high bit first. Of more than 32 bits, the last 32 are returned. */
static inline uint32_t hp_take_bits(hp_bits *from, int64_t count)
{
    uint32_t number = 0;
    for (; count > 0; count--, from->used++) {
        int byte = from->used / 8 < from->bytes.size ? from->bytes.data[from->used / 8] : 0;
        number = number << 1 | (byte >> (7 - from->used % 8) & 1);
    }
    return number;
}

#endif
