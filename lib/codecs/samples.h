/* From samples as a file stores them to those that plans work on. */
#ifndef HP_CODECS_SAMPLES_H
#define HP_CODECS_SAMPLES_H

#include "core/tensor.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Files are read and written as they lie in a little-endian memory."
#endif

/* Changes the byte order of `count` samples, in place. */
void hp_reverse_bytes(void *samples, int sample_bytes, int64_t count);

/* For levels of one or two `bytes`. */
static inline uint32_t hp_level_at(const void *levels, int bytes, int64_t i)
{
    return bytes == 1 ? ((const uint8_t *)levels)[i] : ((const uint16_t *)levels)[i];
}

static inline void hp_level_set(void *levels, int bytes, int64_t i, uint32_t level)
{
    if (bytes == 1)
        ((uint8_t *)levels)[i] = (uint8_t)level;
    else
        ((uint16_t *)levels)[i] = (uint16_t)level;
}

/* The nearest level up to `to_top`, for one up to `from_top`. */
static inline uint32_t hp_level_rescale(uint32_t level, uint32_t from_top, uint32_t to_top)
{
    return (level * to_top + from_top / 2) / from_top;
}

/* Rescales `count` levels to ones up to `top`, and stores each in `bits`, with the high bit first.
 * Zeros fill the last byte. `to` may be `levels`, and neither need be aligned. */
void hp_pack_levels(uint8_t *to, const void *levels, hp_type type, int64_t count, int top,
                    int bits);

/* The fewest bits that hold levels up to `top`. */
static inline int hp_level_bits(int top)
{
    return 32 - __builtin_clz((unsigned)top);
}

/* Whether samples that load as fp32 are next rounded to 16 bits, with no arithmetic before that. */
typedef enum {
    HP_STAYS_WIDE,
    HP_CONVERTED,      /* by convert-fp16 or convert-bf16 */
    HP_LOADED_AS_HALF, /* by --dtype fp16, so an integer that this changes counts as lost */
} hp_narrowing;

/* Turns `count` samples of an opaque type into fp32, by value. Unless they stay wide, they are
 * rounded to odd, after which the next rounding gives what a single one would. Returns how many
 * were lost: finite fp64 values that became infinite, or integers that changed. */
int64_t hp_decode_opaque(hp_type type, const void *stored, float *floats, int64_t count,
                         hp_narrowing narrowing);

/* The other way: stores `count` floats in an opaque type. An integer is the nearest that the type
 * holds, with ties to even, and NaN becomes 0. */
void hp_encode_opaque(hp_type type, const float *floats, void *stored, int64_t count);

/* Warns of the sum of those counts, unless it is 0. */
void hp_warn_of_lost_samples(hp_type type, int64_t count, hp_warnings *warnings);

#endif
