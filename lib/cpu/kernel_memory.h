/* Loading and storing samples of any type, a whole vector or the first lanes of one. */
#ifndef HP_CPU_KERNEL_MEMORY_H
#define HP_CPU_KERNEL_MEMORY_H

#include <string.h>

#include "cpu/kernels.h"
#include "ops/sample_math.h"

#define ALL_LANES ((1u << LANES) - 1)

HP_INLINE vf vf_load(const float *from)
{
    return vf_from_bits(vi_load(from));
}

HP_INLINE void vf_store(float *to, vf value)
{
    vi_store(to, vi_from_bits(value), false);
}

/* Each lane's own number. */
HP_INLINE vi vi_lanes(void)
{
    static const int32_t numbers[HP_MAX_LANES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                  8, 9, 10, 11, 12, 13, 14, 15};
    return vi_load(numbers);
}

/* Copies less than a vector in pieces of fixed size, which is quicker than a call to memcpy. */
HP_INLINE void copy_short(void *to, const void *from, int64_t bytes)
{
    int64_t done = 0;
    HP_UNROLL
    for (int piece = 2 * LANES; piece > 0; piece /= 2) {
        if (bytes & piece) {
            memcpy((uint8_t *)to + done, (const uint8_t *)from + done, piece);
            done += piece;
        }
    }
}

/* The bits of `lanes` samples from index `at`, zero-extended; any other lanes are 0. */
HP_INLINE vi load_bits(hp_type type, const void *row, int64_t at, int64_t lanes)
{
    const void *from = (const uint8_t *)row + at * hp_type_bytes(type);
    int32_t part[LANES] = {0};
    if (lanes < LANES) {
        copy_short(part, from, lanes * hp_type_bytes(type));
        from = part;
    }
    return type == HP_F32 ? vi_load(from) : type == HP_U8 ? vi_load_u8(from) : vi_load_u16(from);
}

/* The values of a readable type whose bits are in the low end of each lane. */
HP_INLINE vf values_from_bits(hp_type type, vi bits)
{
    vf low, high;
    if (type != HP_F16)
        return type == HP_F32 ? vf_from_bits(bits) : hp_dequantize(bits & 255, 255);
    vf_from_half_pairs(bits, &low, &high);
    return low;
}

/* The values of a readable type. */
HP_INLINE vf load_values(hp_type type, const void *row, int64_t at, int64_t lanes)
{
    if (type == HP_F16 && lanes >= LANES)
        return vf_load_f16((const uint16_t *)row + at);
    vi bits = load_bits(type, row, at, lanes);
    return type == HP_U8 ? hp_dequantize(bits, 255) : values_from_bits(type, bits);
}

HP_INLINE void store_bits(hp_type type, void *row, int64_t at, vi bits, int64_t lanes, bool stream)
{
    void *place = (uint8_t *)row + at * hp_type_bytes(type);
    int32_t part[LANES];
    void *to = lanes < LANES ? part : place;
    if (type == HP_F32)
        vi_store(to, bits, stream && lanes >= LANES);
    else if (type == HP_U8)
        vi_store_u8(to, bits);
    else
        vi_store_u16(to, bits);
    if (lanes < LANES)
        copy_short(place, part, lanes * hp_type_bytes(type));
}

/* Rounds to a float type. To stream, `at` must be a multiple of LANES. */
HP_INLINE void store_values(hp_type type, void *row, int64_t at, vf values, int64_t lanes,
                            bool stream)
{
    uint16_t part[LANES];
    if (type == HP_F32) {
        store_bits(HP_F32, row, at, vi_from_bits(values), lanes, stream);
    } else if (lanes >= LANES) {
        vf_store_f16((uint16_t *)row + at, values, stream);
    } else {
        vf_store_f16(part, values, false);
        copy_short((uint16_t *)row + at, part, lanes * 2);
    }
}

#endif
