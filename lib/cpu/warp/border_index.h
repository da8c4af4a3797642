/* Applies a warp's border to a vector of positions, for both warp kernels. */
#ifndef HP_CPU_WARP_BORDER_INDEX_H
#define HP_CPU_WARP_BORDER_INDEX_H

#include "cpu/simd/memory.h"
#include "plan/warp_math.h"

/* Sets the lanes that are the `constant` itself, and returns those of them that are invalid.
 * `first` is the first tap along each axis. */
HP_INLINE vm find_constant_lanes(hp_border border, int taps, int axes, const vi *first,
                                 const int32_t *size, vm *constant)
{
    vm invalid = vi_less(vi_set(0), vi_set(0)), misses = invalid;
    for (int axis = 0; axis < axes; axis++) {
        invalid = vm_or(invalid, vi_less(first[axis], vi_set(HP_POSITION_INVALID + 1)));
        if (border == HP_BORDER_CONSTANT)
            misses = vm_or(misses, hp_warp_misses(first[axis], taps, size[axis]));
    }
    *constant = vm_or(misses, invalid);
    return invalid;
}

/* One reflection or turn, which brings in what lies less than a side away. */
HP_INLINE vi fold_once(hp_border border, vi wanted, int32_t size)
{
    const int32_t repeats = border == HP_BORDER_SYMMETRIC;
    const bool turns = border == HP_BORDER_CIRCULAR;
    vi before = turns ? wanted + size : -repeats - wanted;
    vi after = turns ? wanted - size : 2 * size - 2 + repeats - wanted;
    return vi_select(vi_less(wanted, vi_set(0)), before,
                     vi_select(vi_less(wanted, vi_set(size)), wanted, after));
}

/* hp_border_index of each lane. */
HP_INLINE void index_through_border(hp_border border, vi wanted, int32_t size, int32_t index[LANES])
{
    if (border == HP_BORDER_CONSTANT) {
        vi_store(index, vi_select(hp_warp_misses(wanted, 1, size), vi_set(HP_OUTSIDE), wanted),
                 false);
    } else if (border == HP_BORDER_REPLICATE) {
        vi_store(index, vi_clamp(wanted, 0, size - 1), false);
    } else {
        vi folded = fold_once(border, wanted, size);
        vi_store(index, folded, false);
        for (unsigned rest = vm_bits(hp_warp_misses(folded, 1, size)); rest; rest &= rest - 1)
            index[__builtin_ctz(rest)] = hp_border_index(border, index[__builtin_ctz(rest)], size);
    }
}

#endif
