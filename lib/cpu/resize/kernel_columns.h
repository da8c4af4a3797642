/* What the kernels of the horizontal pass share. They transpose their lines, so that each lane is a
 * line: then a tap is one load and one weight for all lanes, at any ratio. */
#ifndef HP_CPU_RESIZE_KERNEL_COLUMNS_H
#define HP_CPU_RESIZE_KERNEL_COLUMNS_H

#include "cpu/simd/memory.h"

enum {
    ROW_VECTORS = LANES == 1 ? 1 : HP_FILTER_ROWS / LANES,
    COLUMN = ROW_VECTORS * LANES, /* lines at once, and so floats in a transposed column */
    STRIP_WIDTH = HP_STRIP_VECTORS * LANES,
    QUAD_BYTES = 16,
};

typedef uint16_t vh __attribute__((vector_size(sizeof(vi)))); /* a vector as 16-bit integers */

/* Makes the columns of STRIP_WIDTH samples of the lines of `job`, from sample `at` on. Only vectors
 * of several lanes have this. */
void HP_KERNEL(blend_strip)(const hp_strips *job, int64_t at, float *columns);

/* 256 times what hp_dequantize gives for bytes, which takes a step less to work out. A power of two
 * changes no rounding in the sums. */
HP_INLINE vf levels_times_256(vi levels)
{
    vf x = vf_from_int(levels);
    return vf_fma(x, vf_set(1.0f / 255), x);
}

/* Makes four columns of the four floats at `from` in each line, and stores them `step` columns
 * apart. `stride` is in bytes. */
HP_INLINE void transpose_four(const float *from, int32_t stride, float *to, int64_t step)
{
    int32_t at[LANES];
    for (int lane = 0; lane < LANES; lane++)
        at[lane] = lane * stride;
    HP_UNROLL
    for (int64_t v = 0; v < ROW_VECTORS; v++) {
        vi word[4];
        const uint8_t *first = (const uint8_t *)from + v * LANES * stride;
        __asm__("" : "+r"(first)); /* one moving pointer; compilers would keep one per line */
        vi_gather(first, at, 1, QUAD_BYTES, word);
        HP_UNROLL
        for (int64_t i = 0; i < 4; i++)
            vi_store(to + i * step * COLUMN + v * LANES, word[i], false);
    }
}

/* Transposes four `words` of each lane back, and stores their first `bytes` at byte `at` of the
 * first `count` of `rows`. */
HP_INLINE void store_words(vi words[4], uint8_t *const *rows, int64_t count, int64_t at,
                           int64_t bytes)
{
#if LANES > 1
    vi_transpose_quads(words);
    if (__builtin_expect(count >= LANES && bytes >= QUAD_BYTES, 1)) {
        HP_UNROLL
        for (int i = 0; i < 4; i++)
            vi_store_to_rows(rows + i, at, words[i]);
        return;
    }
#endif
    uint8_t quads[LANES][QUAD_BYTES];
    HP_UNROLL
    for (int64_t i = 0; i < 4; i++)
        vi_store(quads[0] + i * sizeof(vi), words[i], false);
    for (int64_t lane = 0; bytes > 0 && lane < hp_min(count, LANES); lane++) {
        const uint8_t *quad = quads[lane % 4 * (LANES / 4) + lane / 4];
        if (bytes >= QUAD_BYTES)
            memcpy(rows[lane] + at, quad, QUAD_BYTES);
        else
            memcpy(rows[lane] + at, quad, bytes);
    }
}

#endif
