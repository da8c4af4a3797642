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

#if LANES > 1
/* Makes interleaved outputs of three channels. Four pixels are three quads of sums, and each of
 * those takes its taps from two of the pixels. */
HP_INLINE void weigh_pixels(const hp_interpolation *row, vi weights, int64_t at)
{
    const int32_t *start = row->table.start + at;
    vi sum[3];
    HP_UNROLL
    for (int part = 0; part < 3; part++) {
        const vi sample = vi_lanes() % 4 + 4 * part, pixel = sample / 3;
        const vi left = (pixel - part) * 8 + sample % 3;
        int32_t from[LANES];
        HP_UNROLL
        for (int lane = 0; lane < LANES; lane++)
            from[lane] = start[(lane & -4) + part + lane % 4 / 2];
        const vi taps = vi_shuffle_quads(vi_gather_runs(row->in, from, 8),
                                         left | (left + 3) << 16 | (int32_t)0x80008000);
        const vi own = vi_shuffle_quads(weights, pixel * 0x04040404 + 0x03020100);
        sum[part] = hp_exact_finish(HP_EXACT_OPENCV_FIRST, vi_dot_pairs(taps, own));
    }
    /* The 24 bytes of four pixels are stored as two quads that overlap. */
    const vi apart = (vi_lanes() & 1) * 0x08080808 + (vi_lanes() & 2) * 0x01010101 + 0x05040100;
    uint8_t *quads[LANES];
    HP_UNROLL
    for (int64_t lane = 0; lane < LANES; lane++)
        quads[lane] = (uint8_t *)(row->out + 3 * (at + lane));
    vi_store_to_rows(quads, 0, vi_shuffle_quads(sum[0] | sum[1] << 16, apart));
    vi_store_to_rows(quads, 8, vi_shuffle_quads(sum[1] | sum[2] << 16, apart));
}
#endif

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
        uint16_t *plane = (uint16_t *)((uint8_t *)row->out + c * row->out_stride);
        *(row->pixels_out ? row->out + at * channels + c : plane + at) = (uint16_t)result[0];
    }
}

/* Makes the outputs from `start` on, as far as their loads stay inside the row, and returns how far
 * that is. `start` is a multiple of 4 if `run` is over 1. */
HP_INLINE int64_t interpolate_inside(const hp_interpolation *row, int channels, int run,
                                     int64_t start)
{
    const int32_t *first = row->table.taps->first, *byte = row->table.start;
    const int64_t outputs = row->table.taps->outputs, unit = run > 1 ? 4 : 1;
    const int bytes = channels > 2 ? 8 : 4 * run;
    int64_t end = outputs - outputs % unit;
    while (end > start && (row->width - first[end - run]) * channels < bytes)
        end -= unit;
    if (end < LANES || end <= start || (LANES == 1 && row->pixels_out))
        return start;
    for (int64_t next = start; next < end; next += LANES) {
        int64_t at = hp_min(next, end - LANES);
        const vi weights = vi_load_once(row->table.weight + at);
#if LANES > 1
        if (row->pixels_out) {
            weigh_pixels(row, weights, at);
            continue;
        }
        if (run > 1) {
            vi runs = vi_gather_runs(row->in, byte + at, bytes);
            weigh(row, 0, vi_shuffle_quads(runs, vi_load(row->table.order + at)), weights, at);
            continue;
        }
#endif
        vi word[4];
        vi_gather(row->in, byte + at, 1, bytes, word);
        HP_UNROLL
        for (int c = 0; c < channels; c++)
            weigh(row, c,
                  channels == 1 ? vi_byte_pair(word[0], false)
                                : byte_of(word, c, 0) | byte_of(word, c + channels, 2),
                  weights, at);
    }
    return end;
}

HP_INLINE void interpolate_as(hp_interpolation row, int channels, bool pixels_out)
{
    row.pixels_out = pixels_out;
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
    if (row->pixels_out)
        interpolate_as(*row, 3, true);
    else if (row->channels == 1)
        interpolate_as(*row, 1, false);
    else if (row->channels == 2)
        interpolate_as(*row, 2, false);
    else if (row->channels == 3)
        interpolate_as(*row, 3, false);
    else
        interpolate_as(*row, 4, false);
}

HP_SHARE_KERNEL(interpolate);
