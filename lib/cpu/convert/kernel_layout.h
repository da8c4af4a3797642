/* The kernels that rearrange samples: interleaved to planar and back, by index, and transposing. */
#ifndef HP_CPU_CONVERT_KERNEL_LAYOUT_H
#define HP_CPU_CONVERT_KERNEL_LAYOUT_H

#include "cpu/simd/memory.h"

HP_INLINE void move_sample(hp_type type, void *to, int64_t to_index, const void *from,
                           int64_t from_index)
{
    if (type == HP_U8)
        ((uint8_t *)to)[to_index] = ((const uint8_t *)from)[from_index];
    else if (type == HP_F32)
        ((uint32_t *)to)[to_index] = ((const uint32_t *)from)[from_index];
    else
        ((uint16_t *)to)[to_index] = ((const uint16_t *)from)[from_index];
}

/* With a constant type and number of channels, compilers turn this into byte shuffles. */
HP_INLINE void reorder(bool splitting, const uint8_t *restrict from, uint8_t *restrict to,
                       int64_t stride, hp_type type, int64_t channels, int64_t count)
{
    HP_INDEPENDENT
    for (int64_t x = 0; x < count; x++) {
        for (int64_t c = 0; c < channels; c++) {
            if (splitting)
                move_sample(type, to + c * stride, x, from, x * channels + c);
            else
                move_sample(type, to, x * channels + c, from + c * stride, x);
        }
    }
}

#ifdef HAS_QUADS
/* For x86, compilers make slow code of three channels of bytes. Take 16 pixels as three quads. Then
 * each place in a quad holds a different channel in each of the three, so a channel is picked out
 * by masks, and needs only one shuffle to put it in order. */

/* Byte i of each quad is (first + i * step) % 16. */
HP_INLINE vi quad_order(int first, int step)
{
    uint8_t order[16];
    HP_UNROLL
    for (int i = 0; i < 16; i++)
        order[i] = (uint8_t)((first + i * step) % 16);
    return vi_load_quads(order, 0);
}

/* In each quad, byte i is set if i % 3 is `third`. */
HP_INLINE vi quad_third(int third)
{
    uint8_t mask[16];
    HP_UNROLL
    for (int i = 0; i < 16; i++)
        mask[i] = i % 3 == third ? 255 : 0;
    return vi_load_quads(mask, 0);
}

/* `count` is at least the bytes of a vector. */
HP_INLINE void reorder_rgb(bool splitting, const uint8_t *from, uint8_t *to, int64_t stride,
                           int64_t count)
{
    enum { PIXELS = sizeof(vi), INVERSE_OF_3 = 11 /* modulo 16 */ };
    vi third[3], order[3];
    HP_UNROLL
    for (int c = 0; c < 3; c++) {
        third[c] = quad_third(c);
        order[c] = splitting ? quad_order(c, 3) : quad_order((16 - c) * INVERSE_OF_3, INVERSE_OF_3);
    }
    for (int64_t next = 0; next < count; next += PIXELS) {
        const int64_t x = hp_min(next, count - PIXELS);
        vi part[3];
        prefetch_ahead(splitting ? from : to, 3 * x, 3 * (int64_t)PIXELS);
        HP_UNROLL
        for (int64_t i = 0; i < 3; i++)
            part[i] = splitting ? vi_load_quads(from + 3 * x + 16 * i, 48)
                                : vi_shuffle_quads(vi_load(from + i * stride + x), order[i]);
        HP_UNROLL
        for (int64_t i = 0; i < 3; i++) {
            vi mixed = vi_set(0);
            HP_UNROLL
            for (int j = 0; j < 3; j++)
                mixed |= part[j] & third[(splitting ? 3 + i - j : 3 + j - i) % 3];
            if (splitting)
                vi_store(to + i * stride + x, vi_shuffle_quads(mixed, order[i]), false);
            else
                vi_store_quads(to + 3 * x + 16 * i, 48, mixed);
        }
    }
}
#endif

HP_INLINE void reorder_as(bool splitting, const void *from, void *to, int64_t stride, hp_type type,
                          int64_t channels, int64_t count)
{
    if (channels == 2)
        reorder(splitting, from, to, stride, type, 2, count);
    else if (channels == 3)
        reorder(splitting, from, to, stride, type, 3, count);
    else if (channels == 4)
        reorder(splitting, from, to, stride, type, 4, count);
    else
        reorder(splitting, from, to, stride, type, channels, count);
}

HP_INLINE void reorder_any(bool splitting, const void *from, void *to, int64_t stride, hp_type type,
                           int64_t channels, int64_t count)
{
#ifdef HAS_QUADS
    if (type == HP_U8 && channels == 3 && count >= (int64_t)sizeof(vi)) {
        reorder_rgb(splitting, from, to, stride, count);
        return;
    }
#endif
    if (type == HP_U8)
        reorder_as(splitting, from, to, stride, HP_U8, channels, count);
    else if (type == HP_F32)
        reorder_as(splitting, from, to, stride, HP_F32, channels, count);
    else
        reorder_as(splitting, from, to, stride, HP_U16, channels, count);
}

static void split(const void *pixels, void *rows, int64_t stride, hp_type type, int64_t channels,
                  int64_t count)
{
    reorder_any(true, pixels, rows, stride, type, channels, count);
}

static void merge(const void *rows, int64_t stride, void *pixels, hp_type type, int64_t channels,
                  int64_t count)
{
    reorder_any(false, rows, pixels, stride, type, channels, count);
}

HP_INLINE void pick_as(hp_type type, const void *in, const int32_t *index, void *out, int64_t count)
{
    const int bytes = hp_type_bytes(type);
    int64_t at = 0;
    for (; at + LANES <= count; at += LANES) {
        vi word[4];
        vi_gather(in, index + at, bytes, bytes, word);
        store_bits(type, out, at, (vi)((vu)word[0] & UINT32_MAX >> (32 - 8 * bytes)), LANES, false);
    }
    for (; at < count; at++)
        move_sample(type, out, at, in, index[at]);
}

static void pick(const void *in, const int32_t *index, hp_type type, void *out, int64_t count)
{
    if (type == HP_U8)
        pick_as(HP_U8, in, index, out, count);
    else if (type == HP_F32)
        pick_as(HP_F32, in, index, out, count);
    else
        pick_as(HP_U16, in, index, out, count);
}

/* Transposes one plane's share. Input columns from `in` on become the rows `to[0 .. columns)`;
 * `step` leads from one input row to the next. A patch is 16 bytes of LANES input rows. */
HP_INLINE void transpose_strip(hp_type type, const uint8_t *in, int64_t step, uint8_t *const *to,
                               int64_t columns, int64_t width)
{
    enum { ROWS_AHEAD = 32 };
    const int bytes = hp_type_bytes(type), patch = 16 / bytes, per_word = 4 / bytes;
    int32_t at[LANES];
    vi_store(at, vi_lanes() * (int32_t)step, false);
    for (int64_t x = 0; x < width; x += LANES) {
        int64_t lanes = hp_min(width - x, LANES), column = 0;
        /* Each input row is in another page, where the processor does not look ahead. */
        for (int64_t lane = 0; lane < LANES; lane++)
            for (int64_t line = 0; line < columns * bytes; line += HP_ALIGNMENT)
                prefetch(in, (x + ROWS_AHEAD + lane) * step + line);
        for (; lanes == LANES && column + patch <= columns; column += patch) {
            vi word[4];
            vi_gather(in + x * step + column * bytes, at, 1, 16, word);
            HP_UNROLL
            for (int i = 0; i < patch; i++) {
                vu bits = (vu)word[i / per_word] >> (i % per_word * 8 * bytes);
                bits &= UINT32_MAX >> (32 - 8 * bytes);
                store_bits(type, to[column + i], x, (vi)bits, LANES, false);
            }
        }
        for (; column < columns; column++)
            for (int64_t lane = 0; lane < lanes; lane++)
                move_sample(type, to[column], x + lane, in + (x + lane) * step, column);
    }
}

static void transpose(const hp_plan *plan, const hp_view *in, const hp_view *out, int64_t item,
                      hp_range rows)
{
    enum { STRIP = 64 }; /* columns at a time: a cache line of bytes */
    hp_shape from = plan->in.shape;
    hp_transpose_plan flips = plan->transpose;
    hp_type type = plan->in.type;
    int64_t step = flips.flip_rows ? -in->row_stride : in->row_stride;
    for (int64_t plane = 0; plane < hp_tensor_planes(&plan->in); plane++) {
        const uint8_t *top = hp_view_row(in, plane, item * from.h + flips.flip_rows * (from.h - 1));
        for (int64_t y = rows.first; y < rows.end; y += STRIP) {
            int64_t columns = hp_min(rows.end - y, STRIP);
            uint8_t *to[STRIP];
            for (int64_t i = 0; i < columns; i++)
                to[flips.flip_columns ? columns - 1 - i : i] =
                    hp_view_row(out, plane, item * from.w + y + i);
            const uint8_t *corner =
                top + (flips.flip_columns ? from.w - y - columns : y) * hp_type_bytes(type);
            if (type == HP_U8)
                transpose_strip(HP_U8, corner, step, to, columns, from.h);
            else if (type == HP_F32)
                transpose_strip(HP_F32, corner, step, to, columns, from.h);
            else
                transpose_strip(HP_U16, corner, step, to, columns, from.h);
        }
    }
}

#endif
