/* From samples as a file stores them to those that plans work on. */
#ifndef HP_CODECS_SAMPLES_H
#define HP_CODECS_SAMPLES_H

#include "core/tensor.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Files are read and written as they lie in a little-endian memory."
#endif

/* Changes the byte order of `count` samples, in place. */
void hp_reverse_bytes(void *samples, hp_type type, int64_t count);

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
