/* A *group* is the output pixels of a warp that share a vector. With 16 lanes they are a square,
 * which samples a small part of the input at any angle, and cpu/simd/avx512.h defines GROUP_HEIGHT
 * and the functions on groups. Otherwise they lie in one row, and this file defines those. */
#ifndef HP_CPU_WARP_GROUPS_H
#define HP_CPU_WARP_GROUPS_H

#include "cpu/simd/memory.h"

#ifndef GROUP_HEIGHT
#define GROUP_HEIGHT 1
/* clang-format off */
HP_INLINE vf vf_load_group(const float *from, int64_t stride) { (void)stride; return vf_load(from); }
HP_INLINE void vf_load_group_pairs(const float *from, int64_t stride, vf *even, vf *odd) { (void)stride; vf_load_pairs(from, even, odd); }
HP_INLINE void vf_groups_to_rows(vf value[1]) { (void)value; }

/* Only windows use these, and that code is dropped while compiling. */
HP_INLINE int32_t vi_least(vi a) { (void)a; __builtin_trap(); }
HP_INLINE vi vi_least_of_each(const int32_t *from) { (void)from; __builtin_trap(); }
HP_INLINE vi vi_load_halves(const void *low, const void *high, int bytes) { (void)low, (void)high, (void)bytes; __builtin_trap(); }
HP_INLINE vf vf_look_up(const vf table[2], vi index) { (void)table, (void)index; __builtin_trap(); }
/* clang-format on */
#endif

enum { GROUP_WIDTH = LANES / GROUP_HEIGHT, HAS_WINDOWS = GROUP_HEIGHT > 1 };

/* Where each lane lies in its group. */

HP_INLINE vi group_columns(void)
{
    return vi_lanes() % (int)GROUP_WIDTH;
}

HP_INLINE vi group_rows(void)
{
    return vi_lanes() / (int)GROUP_WIDTH;
}

/* Where pixel i lies in a strip of groups side by side. */

HP_INLINE int32_t strip_column(int32_t i)
{
    if (GROUP_HEIGHT == 1)
        return i;
    return (int32_t)((uint32_t)i / LANES * GROUP_WIDTH + (uint32_t)i % GROUP_WIDTH);
}

HP_INLINE int32_t strip_row(int32_t i)
{
    return (int32_t)((uint32_t)i % LANES / GROUP_WIDTH);
}

#endif
