/* From the sample types of .npy to those of a tensor. */
#ifndef HP_IO_NPY_DECODE_H
#define HP_IO_NPY_DECODE_H

#include "io/npy_header.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Files are read and written as they lie in a little-endian memory."
#endif

/* fp16, uint8 and uint16 stay as they are; all others become fp32, by value. */
hp_type hp_npy_decoded_type(hp_npy_type type);

/* Whether the stored bytes are already those of the decoded type. */
bool hp_npy_is_native(hp_npy_type type);

/* Decodes `count` samples, and returns how many finite ones became infinite. `stored` is
 * overwritten. */
int64_t hp_npy_decode(hp_npy_type type, void *stored, void *decoded, int64_t count);

#endif
