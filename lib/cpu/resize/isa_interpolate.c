/* The kernel for OpenCV's horizontal pass, for one instruction set. Lanes are output pixels, and
 * each loads its two input pixels at once, so the pixels that a shrink skips are never touched. */
#include "cpu/kernel_table.h"

#include "cpu/simd/memory.h"

HP_INLINE vu byte_of(const vi *word, int index)
{
    return (vu)word[index / 4] >> (index % 4 * 8) & 255;
}

/* `pairs` has the two taps of each output, as 16-bit integers. */
HP_INLINE void weigh(const hp_interpolation *row, int channel, vi pairs, int64_t at, int64_t lanes)
{
    vi sum = vi_dot_pairs(pairs, load_bits(HP_F32, row->table.weight, at, lanes));
    store_bits(HP_U16, (uint8_t *)row->out + channel * row->out_stride, at,
               hp_exact_finish(HP_EXACT_OPENCV_FIRST, sum), lanes, false);
}

HP_INLINE void weigh_pixels(const hp_interpolation *row, int channels, const vi *word, int64_t at,
                            int64_t lanes)
{
    HP_UNROLL
    for (int c = 0; c < channels; c++)
        weigh(row, c,
              channels == 1 ? vi_byte_pair(word[0], false)
                            : (vi)(byte_of(word, c) | byte_of(word, c + channels) << 16),
              at, lanes);
}

/* For outputs whose loads would pass the end of the row. A second tap there has a weight of 0. */
HP_INLINE void interpolate_last(const hp_interpolation *row, int channels, int64_t at)
{
    const hp_taps *taps = row->table.taps;
    const int64_t lanes = hp_min(taps->outputs - at, LANES);
    int32_t words[2][LANES] = {0};
    for (int64_t lane = 0; lane < lanes; lane++) {
        const uint8_t *from = row->in + (int64_t)taps->first[at + lane] * channels;
        uint64_t pixels = 0;
        for (int i = 0; i < taps->count[at + lane] * channels; i++)
            pixels |= (uint64_t)from[i] << 8 * i;
        words[0][lane] = (int32_t)pixels;
        words[1][lane] = (int32_t)(pixels >> 32);
    }
    weigh_pixels(row, channels, (vi[]){vi_load(words[0]), vi_load(words[1])}, at, lanes);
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
        for (int64_t line = 0; line < span; line += step)
            prefetch(row->in, (int64_t)first[at] * channels + line + row->ahead);
#if LANES > 1
        if (run > 1) {
            vi runs = vi_gather_runs(row->in, first + at, bytes);
            weigh(row, 0, vi_shuffle_quads(runs, vi_load(row->table.order + at)), at, LANES);
            continue;
        }
#endif
        vi word[4];
        vi_gather(row->in, first + at, channels, bytes, word);
        weigh_pixels(row, channels, word, at, LANES);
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
    for (at = interpolate_inside(&row, channels, 1, at); at < row.table.taps->outputs; at += LANES)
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
