/* From samples as a file stores them to those that plans work on. */
#ifndef HP_CODECS_SAMPLES_H
#define HP_CODECS_SAMPLES_H

#include "core/tensor.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Files are read and written as they lie in a little-endian memory."
#endif

/* Changes the byte order of `count` samples, in place. */
void hp_reverse_bytes(void *samples, hp_type type, int64_t count);

/* Turns `count` samples of an opaque type into fp32, by value. Returns how many were lost: finite
 * fp64 values that became infinite, or integers that changed. With `to_half`, an integer also
 * counts if rounding it further, to fp16, would change it. */
int64_t hp_decode_opaque(hp_type type, const void *stored, float *floats, int64_t count,
                         bool to_half);

/* Warns of the sum of those counts, unless it is 0. */
void hp_warn_of_lost_samples(hp_type type, int64_t count, hp_warnings *warnings);

#endif
