/* Loading and storing samples of any type, for the kernels of every instruction set.
 *
 * These functions take a `row` of samples of `type`, the index `at` of the first that they touch,
 * and the number of `lanes` to touch. With LANES or more that is a whole vector. With fewer, as at
 * the end of a row, no memory past them is read or written. `stream` allows streaming stores. */
#ifndef HP_CPU_SIMD_MEMORY_H
#define HP_CPU_SIMD_MEMORY_H

#include <string.h>

#include "cpu/kernels.h"
#include "plan/sample_math.h"

#define ALL_LANES ((1u << LANES) - 1)
enum { READ_AHEAD = 2048 }; /* how many bytes ahead of its work a loop prefetches */
/* The second cache has room for more reads in flight than the first, which nearly halves the time
 * of a line from memory. */
enum { INTO_L2 = 2 };

HP_INLINE vf vf_load(const float *from)
{
    return vf_from_bits(vi_load(from));
}

HP_INLINE void vf_store(float *to, vf value)
{
    vi_store(to, vi_from_bits(value), false);
}

/* For a vector that is used twice, which compilers would load twice. */
HP_INLINE vi vi_load_once(const void *from)
{
    return vi_from_bits(vf_in_register(vf_load(from)));
}

/* The two 16-bit integers at `from`, in every lane. */
HP_INLINE vi vi_set_pair(const int16_t *from)
{
    int32_t pair;
    memcpy(&pair, from, sizeof pair);
    return vi_set(pair);
}

/* Each of the `count` floats at `from`, in every lane of a vector. */
HP_INLINE void vf_set_each(const float *from, int count, vf *each)
{
#ifdef HAS_SET_FOUR
    if (count == 4) {
        vf_set_four(from, each);
        return;
    }
#endif
    HP_UNROLL
    for (int i = 0; i < count; i++)
        each[i] = vf_set(from[i]);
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

/* Out of line, to keep the loops around them small. */
HP_OUTLINE void load_part(int32_t part[LANES], const void *from, int64_t bytes)
{
    vi_store(part, vi_set(0), false);
    copy_short(part, from, bytes);
}

HP_OUTLINE void store_part(void *to, const void *part, int64_t bytes)
{
    copy_short(to, part, bytes);
}

HP_INLINE bool is_part(int64_t lanes)
{
    return __builtin_expect(LANES > 1 && lanes < LANES, 0);
}

/* In how many of the first `lanes` lanes a rare condition holds. */
HP_INLINE int count_lanes(vm condition, int64_t lanes)
{
    unsigned bits = vm_bits(condition);
    if (__builtin_expect(bits == 0, 1))
        return 0;
    return __builtin_popcount(is_part(lanes) ? bits & ((1u << lanes) - 1) : bits);
}

/* The bits of `lanes` samples from index `at`, zero-extended; any other lanes are 0. */
HP_INLINE vi load_bits(hp_type type, const void *row, int64_t at, int64_t lanes)
{
    const void *from = (const uint8_t *)row + at * hp_type_bytes(type);
    int32_t part[LANES];
    if (is_part(lanes)) {
        load_part(part, from, lanes * hp_type_bytes(type));
        from = part;
    }
    return type == HP_F32 ? vi_load(from) : type == HP_U8 ? vi_load_u8(from) : vi_load_u16(from);
}

/* The values of a readable type whose bits are in the low end of each lane. */
HP_INLINE vf values_from_bits(hp_type type, vi bits)
{
    if (type == HP_U8)
        return hp_dequantize(bits & 255, 255);
    return type == HP_F32 ? vf_from_bits(bits) : vf_from_half_bits(bits);
}

/* The values of a readable type. */
HP_INLINE vf load_values(hp_type type, const void *row, int64_t at, int64_t lanes)
{
    if (type == HP_F16 && !is_part(lanes))
        return vf_load_f16((const uint16_t *)row + at);
#ifdef HAS_LOAD_LEVELS
    if (type == HP_U8 && !is_part(lanes))
        return vf_load_levels((const uint8_t *)row + at);
#endif
    vi bits = load_bits(type, row, at, lanes);
    return type == HP_U8 ? hp_dequantize(bits, 255) : values_from_bits(type, bits);
}

HP_INLINE void store_whole_bits(hp_type type, void *to, vi bits, bool stream)
{
    if (type == HP_F32)
        vi_store(to, bits, stream);
    else if (type == HP_U8)
        vi_store_u8(to, bits);
    else
        vi_store_u16(to, bits);
}

/* Stores each lane of `bits` as one sample, which it must fit. */
HP_INLINE void store_bits(hp_type type, void *row, int64_t at, vi bits, int64_t lanes, bool stream)
{
    void *to = (uint8_t *)row + at * hp_type_bytes(type);
    int32_t part[LANES];
    if (is_part(lanes)) {
        store_whole_bits(type, part, bits, false);
        store_part(to, part, lanes * hp_type_bytes(type));
    } else {
        store_whole_bits(type, to, bits, stream);
    }
}

/* Rounds `values` to a readable type and stores them. To stream, `at` must be a multiple of
 * LANES. */
HP_INLINE void store_values(hp_type type, void *row, int64_t at, vf values, int64_t lanes,
                            bool stream)
{
    uint16_t part[LANES];
    if (type == HP_F32) {
        store_bits(HP_F32, row, at, vi_from_bits(values), lanes, stream);
    } else if (type == HP_U8) {
        store_bits(HP_U8, row, at, hp_quantize(values, 255, 255), lanes, false);
    } else if (is_part(lanes)) {
        vf_store_f16(part, values, false);
        store_part((uint16_t *)row + at, part, lanes * 2);
    } else {
        vf_store_f16((uint16_t *)row + at, values, stream);
    }
}

/* Rounds four vectors as hp_quantize does, and packs them as vi_pack_bytes does. Vector units round
 * NaN and all negative values to 0 or less, which packing clamps. */
HP_INLINE vi round_to_bytes(const vf values[4], bool by_lane)
{
    vi levels[4];
    HP_UNROLL
    for (int v = 0; v < 4; v++)
        levels[v] = LANES == 1 ? hp_quantize(values[v], 255, 255)
                               : vi_round(vf_min(vf_set(255), values[v] * vf_set(255)));
    return vi_pack_bytes(levels, by_lane);
}

/* Prefetches the cache line that lies `bytes` past `base`. That address may be anywhere, so it is
 * not worked out as a pointer. */
HP_INLINE void prefetch(const void *base, int64_t bytes)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)((uintptr_t)base + (uintptr_t)bytes), 0, INTO_L2);
}

/* Prefetches what lies READ_AHEAD past `bytes` of `row` from byte `at` on. The processor's own
 * prefetching of a single row does not keep memory busy. */
HP_INLINE void prefetch_ahead(const void *row, int64_t at, int64_t bytes)
{
    for (int64_t line = 0; line < bytes; line += HP_ALIGNMENT)
        prefetch(row, at + line + READ_AHEAD);
}

#endif
