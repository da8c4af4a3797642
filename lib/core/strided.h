/* An array in memory with a stride for each axis, as NumPy and DLPack describe one. */
#ifndef HP_CORE_STRIDED_H
#define HP_CORE_STRIDED_H

#include "core/tensor.h"

typedef struct {
    uint8_t *data; /* the sample whose indices are all 0; it need not be aligned */
    hp_type type;
    hp_dims dims;
    int64_t stride[HP_MAX_RANK]; /* in bytes, and of either sign */
} hp_strided;

/* Sets the strides for samples without gaps, in C order or else in Fortran order. */
void hp_strided_pack(hp_strided *array, bool fortran_order);

/* An array's samples as the fewest axes, the last first. There is always one. */
typedef struct {
    int count;
    int64_t size[HP_MAX_RANK], stride[HP_MAX_RANK];
} hp_merged_axes;
void hp_strided_merge(const hp_strided *array, hp_merged_axes *axes);

/* Copies `count` samples of 1, 2, 4 or 8 `bytes`. The steps from one to the next are in bytes. */
void hp_copy_samples(uint8_t *to, int64_t to_step, const uint8_t *from, int64_t from_step,
                     int64_t count, int bytes);

/* Each copies `count` samples between `packed` and the array, from its sample number `first` on,
 * counting in C order. */
void hp_strided_read(const hp_strided *array, int64_t first, void *packed, int64_t count);
void hp_strided_write(const hp_strided *array, int64_t first, const void *packed, int64_t count);

/* Makes `view` the whole of `tensor`, lying in the array's own memory. Returns false if kernels
 * cannot work there: the two differ in type or size, a row has gaps, a stride is not positive, rows
 * are 64 MiB or more apart, or the samples are not aligned. */
bool hp_strided_view(const hp_strided *array, const hp_tensor *tensor, hp_view *view);

/* Whether the spans of the two, from lowest byte to highest, have any byte in common. */
bool hp_strided_overlap(const hp_strided *a, const hp_strided *b);

/* Whether two of its samples may share an address. That is ruled out if, taken from the shortest
 * stride to the longest, each axis steps over all those before it. */
bool hp_strided_overlaps_itself(const hp_strided *array);

#endif
