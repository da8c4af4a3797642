/* Where a warp is smooth, all taps of a group lie in a window of 8x8 samples. It is loaded row by
 * row and its taps are looked up by permutes, in a fraction of the time of a load for each lane.
 *
 * The even rows make one table and the odd rows another. Of two neighbouring rows, each lane needs
 * one from either. A sample's *index* counts within its table, and is negative in an odd row. */
#ifndef HP_CPU_WARP_WINDOW_H
#define HP_CPU_WARP_WINDOW_H

#include "cpu/warp/patch.h"

enum { WINDOW_SIDE = 8 };

/* The corners of windows that start as near `lowest` as the image allows. Returns their offsets. */
HP_INLINE vi window_origins(const warp_source *source, const vi lowest[2], vi corner[2])
{
    HP_UNROLL
    for (int axis = 0; axis < 2; axis++)
        corner[axis] = vi_clamp(lowest[axis], 0, source->size[axis] - WINDOW_SIDE);
    return corner[0] + corner[1] * (int32_t)source->stride[1];
}

/* Negative where some of `taps` samples, from `first` in the window on, are not in it. */
HP_INLINE vi window_misses(vi first, int taps)
{
    return first | (WINDOW_SIDE - taps - first);
}

HP_INLINE vi window_index(vi x, vi y)
{
    return (vi)((vu)y << 31 | ((vu)y & 6) << 2 | (vu)x);
}

typedef struct {
    vf table[2][2]; /* even and odd */
} warp_window;

HP_INLINE warp_window load_window(hp_type type, const uint8_t *corner, int64_t stride)
{
    warp_window window;
    __asm__("" : "+r"(corner)); /* one pointer; compilers would keep one per row */
    HP_UNROLL
    for (int64_t i = 0; i < 4; i++) {
        const uint8_t *row = corner + (i / 2 * 4 + i % 2) * stride;
        vi bits = vi_load_halves(row, row + 2 * stride, hp_type_bytes(type));
        window.table[i % 2][i / 2] = type == HP_U8 ? hp_dequantize(bits, 255) : vf_from_bits(bits);
    }
    return window;
}

HP_INLINE vf window_sample(const warp_window *window, vi index)
{
    return vf_select(vi_less(index, vi_set(0)), vf_look_up(window->table[1], index),
                     vf_look_up(window->table[0], index));
}

/* The sums along x of two rows of taps, the first of which starts at `index`. */
HP_INLINE void window_sum_rows(const warp_window *window, vi index, int taps, const vf *weight,
                               vf sum[2])
{
    const vm odd = vi_less(index, vi_set(0));
    const vi start[2] = {vi_select(odd, index + (int)WINDOW_SIDE, index), index};
    vf by_table[2] = {vf_set(0), vf_set(0)};
    HP_UNROLL
    for (int i = 0; i < 2 * taps; i++)
        by_table[i % 2] = hp_warp_add(i / 2, by_table[i % 2], weight[i / 2],
                                      vf_look_up(window->table[i % 2], start[i % 2] + i / 2));
    sum[0] = vf_select(odd, by_table[1], by_table[0]);
    sum[1] = vf_select(odd, by_table[0], by_table[1]);
}

#endif
