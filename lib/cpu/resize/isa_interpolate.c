/* The kernel for OpenCV's horizontal pass, for one instruction set. Lanes are output pixels, and
 * each loads its two input pixels at once, so the pixels that a shrink skips are never touched. */
#include "cpu/kernel_table.h"

#include "cpu/simd/memory.h"

/* Byte number `index` of each lane's two words, moved to byte `to` of a word of zeros. */
HP_INLINE vi byte_of(const vi *word, int index, int to)
{
#if LANES > 1
    const uint32_t others = 0x80808080u & ~(255u << 8 * to);
    const vi order = ((vi_lanes() % 4 * 4 + index % 4) << 8 * to) | (int32_t)others;
    return vi_shuffle_quads(word[index / 4], order);
#else
    return (word[index / 4] >> index % 4 * 8 & 255) << 8 * to;
#endif
}

/* `pairs` has the two taps of each output, as 16-bit integers. */
HP_INLINE void weigh(const hp_interpolation *row, int channel, vi pairs, vi weights, int64_t at)
{
    store_bits(HP_U16, (uint8_t *)row->out + channel * row->out_stride, at,
               hp_exact_finish(HP_EXACT_OPENCV_FIRST, vi_dot_pairs(pairs, weights)), LANES, false);
}

/* For an output whose load would pass the end of the row. A second tap there has a weight of 0. */
HP_INLINE void interpolate_one(const hp_interpolation *row, int channels, int64_t at)
{
    const hp_taps *taps = row->table.taps;
    const uint8_t *left = row->in + (int64_t)taps->first[at] * channels;
    const uint8_t *right = left + (int64_t)(taps->count[at] - 1) * channels;
    HP_UNROLL
    for (int c = 0; c < channels; c++) {
        int32_t sum = left[c] * taps->fixed[2 * at] + right[c] * taps->fixed[2 * at + 1];
        int32_t result[LANES];
        vi_store(result, hp_exact_finish(HP_EXACT_OPENCV_FIRST, vi_set(sum)), false);
        ((uint16_t *)((uint8_t *)row->out + c * row->out_stride))[at] = (uint16_t)result[0];
    }
}

/* Makes the outputs from `start` on, as far as their loads stay inside the row, and returns how far
 * that is. `start` is a multiple of 4 if `run` is over 1. */
HP_INLINE int64_t interpolate_inside(const hp_interpolation *row, int channels, int run,
                                     int64_t start)
{
    const int32_t *first = row->table.taps->first;
    const int64_t outputs = row->table.taps->outputs, unit = run > 1 ? 4 : 1;
    const int bytes = channels > 2 ? 8 : 4 * run;
    const int64_t span = (first[hp_min(LANES, outputs - 1)] - first[0]) * (int64_t)channels;
    const int64_t step = hp_max(span / LANES, HP_ALIGNMENT);
    int64_t end = outputs - outputs % unit;
    while (end > start && (row->width - first[end - run]) * channels < bytes)
        end -= unit;
    if (end < LANES || end <= start)
        return start;
    for (int64_t next = start; next < end; next += LANES) {
        int64_t at = hp_min(next, end - LANES);
        const vi weights = vi_load_once(row->table.weight + at);
        const int64_t ahead = (int64_t)first[at] * channels + row->ahead;
        prefetch(row->in, ahead);
        for (int64_t line = step; line < span; line += step)
            prefetch(row->in, ahead + line);
#if LANES > 1
        if (run > 1) {
            vi runs = vi_gather_runs(row->in, first + at, bytes);
            weigh(row, 0, vi_shuffle_quads(runs, vi_load(row->table.order + at)), weights, at);
            continue;
        }
#endif
        vi word[4];
        vi_gather(row->in, first + at, channels, bytes, word);
        HP_UNROLL
        for (int c = 0; c < channels; c++)
            weigh(row, c,
                  channels == 1 ? vi_byte_pair(word[0], false)
                                : byte_of(word, c, 0) | byte_of(word, c + channels, 2),
                  weights, at);
    }
    return end;
}

HP_INLINE void interpolate_as(hp_interpolation row, int channels)
{
    int64_t at = 0;
    if (LANES > 1 && channels == 1 && row.table.run == 4)
        at = interpolate_inside(&row, 1, 4, 0);
    else if (LANES > 1 && channels == 1 && row.table.run == 2)
        at = interpolate_inside(&row, 1, 2, 0);
    for (at = interpolate_inside(&row, channels, 1, at); at < row.table.taps->outputs; at++)
        interpolate_one(&row, channels, at);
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
