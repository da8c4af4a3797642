/* The kernel for OpenCV's horizontal pass, for one instruction set. Lanes are output pixels, and
 * each loads its two input pixels at once, so the pixels that a shrink skips are never touched. */
#include "cpu/kernel_table.h"

#include "cpu/simd/memory.h"

/* The bytes that a lane loads: two pixels, rounded up to whole words. */
HP_INLINE int load_bytes(int channels)
{
    return channels > 2 ? 8 : 4;
}

HP_INLINE vu byte_of(const vi *word, int index)
{
    return (vu)word[index / 4] >> (index % 4 * 8) & 255;
}

HP_INLINE void weigh_pixels(const hp_interpolation *row, int channels, const vi *word, int64_t at,
                            int64_t lanes)
{
    vi weight = load_bits(HP_F32, row->weight, at, lanes);
    HP_UNROLL
    for (int c = 0; c < channels; c++) {
        vi pair = channels == 1 ? vi_byte_pair(word[0], false)
                                : (vi)(byte_of(word, c) | byte_of(word, c + channels) << 16);
        store_bits(HP_U16, (uint8_t *)row->out + c * row->out_stride, at,
                   hp_exact_finish(HP_EXACT_OPENCV_FIRST, vi_dot_pairs(pair, weight)), lanes,
                   false);
    }
}

/* For outputs whose loads would pass the end of the row. What lies there has a weight of 0. */
HP_INLINE void interpolate_last(const hp_interpolation *row, int channels, int64_t at)
{
    int64_t lanes = hp_min(row->taps->outputs - at, LANES);
    int32_t words[2][LANES] = {0};
    for (int64_t lane = 0; lane < lanes; lane++) {
        int32_t pixels[2] = {0};
        memcpy(pixels, row->in + (int64_t)row->taps->first[at + lane] * channels,
               (size_t)row->taps->count[at + lane] * channels);
        words[0][lane] = pixels[0];
        words[1][lane] = pixels[1];
    }
    weigh_pixels(row, channels, (vi[]){vi_load(words[0]), vi_load(words[1])}, at, lanes);
}

HP_INLINE void interpolate_as(hp_interpolation row, int channels)
{
    const int32_t *first = row.taps->first;
    const int64_t outputs = row.taps->outputs;
    const int64_t span = (first[outputs - 1] - first[0]) * (int64_t)channels * LANES / outputs;
    const int64_t step = hp_max(span / LANES, HP_ALIGNMENT);
    int64_t inner = outputs;
    while (inner && (row.width - first[inner - 1]) * channels < load_bytes(channels))
        inner--;
    if (inner < LANES)
        inner = 0;
    for (int64_t next = 0; next < inner; next += LANES) {
        int64_t at = hp_min(next, inner - LANES);
        for (int64_t line = 0; line < span; line += step)
            prefetch(row.in, (int64_t)first[at] * channels + line + READ_AHEAD);
        vi word[4];
        vi_gather(row.in, first + at, channels, load_bytes(channels), word);
        weigh_pixels(&row, channels, word, at, LANES);
    }
    for (int64_t at = inner; at < outputs; at += LANES)
        interpolate_last(&row, channels, at);
}

static void interpolate(const hp_interpolation *row)
{
    if (row->channels == 1)
        interpolate_as(*row, 1);
    else if (row->channels == 2)
        interpolate_as(*row, 2);
    else if (row->channels == 3)
        interpolate_as(*row, 3);
    else
        interpolate_as(*row, 4);
}

HP_SHARE_KERNEL(interpolate);
