/* A *block* is 2x2 pixels of the input. This file loads one for each pixel of a run.
 *
 * Plain loads and stores copy the blocks side by side, and vectors are loaded from there. That
 * leaves the vector units free for arithmetic, and it costs the same at any angle and scale. */
#ifndef HP_CPU_WARP_BYTES_BLOCKS_H
#define HP_CPU_WARP_BYTES_BLOCKS_H

#include "cpu/warp/bytes/band.h"
#include "cpu/warp/bytes/primitives.h"

/* An offset is worked out as a double. With this added, the double's bits are OFFSET_BIAS_BITS plus
 * the offset, so it needs no conversion: find_bases subtracts those bits from the addresses. */
#define OFFSET_BIAS 0x1p52
#define OFFSET_BIAS_BITS INT64_C(0x4330000000000000)

enum { RUN_PAIRS = RUN / 2 }; /* blocks are copied for two pixels at a time */

typedef struct {
    _Alignas(HP_ALIGNMENT) int64_t offset[RUN]; /* of each block, as the bits of a biased double */
    union {
        uint64_t planar[HP_MAX_PIXEL_CHANNELS][RUN_PAIRS]; /* a channel's two blocks */
        uint32_t narrow[2][RUN];                           /* a row's two pixels, of two channels */
        uint64_t wide[2][RUN];                             /* or of more, at their zipped_place */
    };
} run_blocks;

/* The addresses that offsets count from, by plane and by row of a block. */
typedef struct {
    uintptr_t row[HP_MAX_PIXEL_CHANNELS][2];
} block_bases;

HP_INLINE block_bases find_bases(pixel_layout layout, const byte_source *source)
{
    const int planes = pixel_planes(layout);
    block_bases bases;
    HP_UNROLL
    for (int i = 0; i < 2 * planes; i++) {
        uintptr_t base = (uintptr_t)source->data - OFFSET_BIAS_BITS +
                         i / 2 * source->channel_stride + i % 2 * source->stride;
        __asm__("" : "+r"(base)); /* compilers would add the strides again for each load */
        bases.row[i / 2][i % 2] = base;
    }
    return bases;
}

HP_INLINE const uint8_t *block_row(const block_bases *bases, int plane, int y, int64_t offset)
{
    return (const uint8_t *)(bases->row[plane][y] + offset); /* NOLINT(performance-no-int-to-ptr) */
}

/* Where pixel i's eight bytes go, for vi_unzip to bring the pixels into order. */
HP_INLINE int zipped_place(int i)
{
    const int lane = i % LANES;
    return i - lane + lane % 4 / 2 * (LANES / 2) + lane / 4 * 2 + lane % 2;
}

/* One channel of the block at `offset`, in reading order. */
HP_INLINE uint32_t planar_block(bool roomy, const block_bases *bases, int c, int64_t offset)
{
    uint32_t word;
    uint16_t lower;
    memcpy(&lower, block_row(bases, c, 1, offset), 2);
    if (roomy)
        memcpy(&word, block_row(bases, c, 1, offset) - 2, 4);
    else
        word = (uint32_t)lower << 16;
    memcpy(&word, block_row(bases, c, 0, offset), 2);
    return word;
}

/* In these two the blocks are volatile, or compilers would put vectors together lane by lane. */

HP_INLINE void fetch_planar(int channels, bool roomy, const block_bases *bases,
                            volatile run_blocks *blocks, int64_t pair)
{
    const int64_t first = blocks->offset[2 * pair], second = blocks->offset[2 * pair + 1];
    HP_UNROLL
    for (int c = 0; c < channels; c++)
        blocks->planar[c][pair] = planar_block(roomy, bases, c, first) |
                                  (uint64_t)planar_block(roomy, bases, c, second) << 32;
}

HP_INLINE void fetch_interleaved(int channels, bool roomy, const block_bases *bases,
                                 volatile run_blocks *blocks, int i)
{
    const int64_t offset = blocks->offset[i];
    HP_UNROLL
    for (int y = 0; y < 2; y++) {
        const uint8_t *from = block_row(bases, 0, y, offset);
        uint64_t pair = 0;
        uint16_t rest;
        if (channels == 3 && !roomy) {
            memcpy(&rest, from + 4, 2);
            memcpy(&pair, from, 4);
            pair |= (uint64_t)rest << 32;
        } else {
            memcpy(&pair, from, channels == 2 ? 4 : 8);
        }
        if (channels == 2)
            blocks->narrow[y][i] = (uint32_t)pair;
        else
            blocks->wide[y][zipped_place(i)] = pair;
    }
}

/* Copies the blocks of the pairs of pixels from `first` up to `end`. If `roomy`, it saves
 * instructions by also loading the two bytes before a row of a planar block, or after a row of one
 * with three channels. */
HP_INLINE void fetch_blocks(pixel_layout layout, bool roomy, const block_bases *bases,
                            run_blocks *blocks, int first, int end)
{
    HP_UNROLL
    for (int pair = first; pair < end; pair++) {
        if (layout.interleaved) {
            fetch_interleaved(layout.channels, roomy, bases, blocks, 2 * pair);
            fetch_interleaved(layout.channels, roomy, bases, blocks, 2 * pair + 1);
        } else {
            fetch_planar(layout.channels, roomy, bases, blocks, pair);
        }
    }
}

/* Channel `c` of the vector of blocks from `i` on, in reading order, as vf_from_byte gives it. */
HP_INLINE void block_samples(pixel_layout layout, const run_blocks *blocks, int i, int c,
                             vf sample[4])
{
    HP_UNROLL
    for (int k = 0; k < 4; k++) {
        const int byte = k % 2 * layout.channels + c;
        const uint8_t *zipped = (const uint8_t *)&blocks->wide[k / 2][i];
        if (!layout.interleaved)
            sample[k] =
                vf_from_byte(vi_load((const uint8_t *)blocks->planar[c] + (int64_t)4 * i), k);
        else if (layout.channels == 2)
            sample[k] = vf_from_byte(vi_load(&blocks->narrow[k / 2][i]), byte);
        else
            sample[k] = vf_from_byte(
                vi_unzip(vi_load(zipped), vi_load(zipped + sizeof(vi)), byte / 4), byte % 4);
    }
}

#endif
