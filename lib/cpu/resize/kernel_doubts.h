/* Stores the estimates of cpu/resize/estimate.h as bytes, and works out those that are in doubt
 * again. These are gathered first and then settled together, since a branch for each would be
 * mispredicted. */
#ifndef HP_CPU_RESIZE_KERNEL_DOUBTS_H
#define HP_CPU_RESIZE_KERNEL_DOUBTS_H

#include "cpu/resize/kernel_filter_store.h"

enum {
    SURE_RESULTS = 32, /* estimates pay if there are this many for each one in doubt */
    SPARE_DOUBTS = 64,
    GATHERED = 24, /* doubts; they are settled while their rows are still in the cache */
};

/* PIECE results of LANES lines, of which some are in doubt. */
typedef struct {
    uint8_t gap[4 * LANES][4]; /* by word and line: 1 for each result that is */
    uint64_t words;            /* a bit for each word that has one */
    int64_t first;             /* as in filter_piece */
    int32_t part, top;
} doubted_group;

typedef struct {
    doubted_group group[GATHERED + HP_MAX_PIXEL_CHANNELS * ROW_VECTORS];
    int64_t groups, words; /* how many of each have doubts */
    int64_t allowed;       /* how many more may be settled before it is quicker to give up */
    int64_t settled;       /* the outputs before this are final */
} doubts;

HP_INLINE void start_doubts(doubts *open)
{
    open->groups = open->words = open->settled = 0;
    open->allowed = SPARE_DOUBTS;
}

#if LANES == 1
/* One lane has no strips, and so no estimates. */
HP_INLINE bool store_estimates(const hp_filter *job, filter_piece piece, doubts *open)
{
    (void)job, (void)piece, (void)open;
    return false;
}
#else
typedef struct {
    int32_t output;
    int16_t line, channel;
} doubt;

/* A vector of samples of one channel. Its quads are loaded from byte `at` of a row on. */
typedef struct {
    int64_t at;
    vi order;
    int64_t early; /* at the row's end, they start this many pixels before those asked for */
} channel_vector;

HP_INLINE channel_vector find_samples(int64_t sample, int32_t channels, int64_t width)
{
    const vi order = ((vi_lanes() & 3) * channels) | (int32_t)0x80808000;
    const int64_t last = width - (LANES - 4) * (int64_t)channels - QUAD_BYTES;
    if (__builtin_expect(sample <= last, 1))
        return (channel_vector){sample, order};
    const int64_t early = hp_max(LANES - hp_div_up(width - sample, channels), 0);
    sample -= early * channels;
    const int64_t at = hp_min(sample, last);
    return (channel_vector){at, order + (int32_t)(sample - at), early};
}

/* Adds up the sums of `count` blocks, in the order of plan/plan.h. */
HP_INLINE vf add_blocks(vf *sums, int64_t count)
{
    if (count <= 2)
        return count == 2 ? sums[0] + sums[1] : sums[0];
    for (int64_t step = 1; step < count; step *= 2)
        for (int64_t i = 0; i + step < count; i += 2 * step)
            sums[i] += sums[i + step];
    return sums[0];
}

/* The vertical pass of line `y`, for some `vectors` of one channel from `sample` on. All lines go
 * through as many taps, since those past the count have no weight and the bytes are finite. */
HP_INLINE void sum_down(int vectors, const hp_strips *strips, const hp_strip_line *y,
                        int32_t channels, int64_t sample, float *columns)
{
    channel_vector samples[3];
    vf sum[3], sums[3][HP_STRIP_TAPS / HP_BLOCK];
    HP_UNROLL
    for (int64_t v = 0; v < vectors; v++)
        samples[v] = find_samples(sample + v * LANES * channels, channels, strips->width);
    const void *const *rows = strips->row + y->first;
    int64_t k = 0, blocks = 0;
    do {
        HP_UNROLL
        for (int v = 0; v < vectors; v++)
            sum[v] = vf_set(-0.0f);
        for (const int64_t end = hp_min(k + HP_BLOCK, strips->taps); k < end; k++) {
            HP_UNROLL
            for (int v = 0; v < vectors; v++) {
                vi quads =
                    vi_load_quads((const uint8_t *)rows[k] + samples[v].at, 4 * (int64_t)channels);
                vi levels = vi_shuffle_quads(quads, samples[v].order);
                sum[v] = vf_fma(vf_set(y->weight[k]), levels_times_256(levels), sum[v]);
            }
        }
        HP_UNROLL
        for (int v = 0; v < vectors; v++)
            sums[v][blocks] = sum[v];
        blocks++;
    } while (k < strips->taps);
    HP_UNROLL
    for (int64_t v = 0; v < vectors; v++)
        vf_store(columns + v * LANES - samples[v].early,
                 add_blocks(sums[v], blocks) * vf_set(1.0f / 256));
}

/* Sets the first of `columns` to the vertical sums of its window. Up to LANES floats before them
 * may be changed, and as many after. */
HP_INLINE void sum_window(const hp_filter *job, doubt one, float *columns)
{
    const hp_strip_line *y = &job->strips->line[one.line];
    const int32_t channels = (int32_t)job->channels;
    const int64_t first = job->taps->first[one.output], sample = first * channels + one.channel;
    int64_t taps = job->taps->taps;
    if (__builtin_expect((first + taps) * channels > job->strips->width, 0)) {
        memset(columns, 0, taps * sizeof *columns);
        taps = job->taps->count[one.output];
    }
    for (int64_t x = 0; x < taps; x += 3 * (int64_t)LANES) {
        if (taps - x > 2 * (int64_t)LANES)
            sum_down(3, job->strips, y, channels, sample + x * channels, columns + x);
        else if (taps - x > LANES)
            sum_down(2, job->strips, y, channels, sample + x * channels, columns + x);
        else
            sum_down(1, job->strips, y, channels, sample + x * channels, columns + x);
    }
}

/* Works out four results, whose horizontal sums go side by side. */
HP_INLINE void settle(const hp_filter *job, const doubt *four, int64_t count)
{
    const int64_t taps = job->taps->taps;
    float room[4][HP_COUNTED_TAPS + 2 * LANES];
    const float *columns[4], *weight[4];
    for (int64_t i = 0; i < count; i++)
        sum_window(job, four[i], room[i] + LANES);
    vf sum[4], sums[4][HP_COUNTED_TAPS / HP_BLOCK];
    HP_UNROLL
    for (int64_t i = 0; i < 4; i++) {
        columns[i] = room[hp_min(i, count - 1)] + LANES;
        weight[i] = job->taps->weight + four[hp_min(i, count - 1)].output * taps;
    }
    int64_t blocks = 0, k = 0;
    do {
        HP_UNROLL
        for (int i = 0; i < 4; i++)
            sum[i] = vf_set(-0.0f);
        for (const int64_t end = hp_min(k + HP_BLOCK, taps); k < end; k++) {
            HP_UNROLL
            for (int i = 0; i < 4; i++)
                sum[i] = vf_fma(vf_set(weight[i][k]), vf_set(columns[i][k]), sum[i]);
        }
        HP_UNROLL
        for (int i = 0; i < 4; i++)
            sums[i][blocks] = sum[i];
        blocks++;
    } while (k < taps);
    for (int64_t i = 0; i < count; i++) {
        const doubt one = four[i];
        const int64_t at = job->pixels_out ? one.output * job->channels + one.channel
                                           : one.output + one.channel * job->out_stride;
        job->out[one.line][at] = (uint8_t)hp_quantize(add_blocks(sums[i], blocks), 255, 255)[0];
    }
}

/* Returns false if there are too many. */
HP_OUTLINE bool settle_all(const hp_filter *job, doubts *open)
{
    doubt list[4 * GATHERED];
    const int64_t room = hp_min(HP_COUNT(list), open->allowed);
    const uint32_t channels = (uint32_t)job->channels;
    doubted_group *group = open->group, *end = group + open->groups;
    int64_t count = 0;
    while (group < end && count < room) {
        const uint32_t bit = __builtin_ctzll(group->words);
        uint32_t gap;
        memcpy(&gap, group->gap[bit], sizeof gap);
        const uint32_t byte = bit / LANES * 4 + __builtin_ctz(gap) / 8;
        const uint32_t sample = group->part * PIECE + byte;
        const doubt one = {(int32_t)(group->first + (job->pixels_out ? sample / channels : byte)),
                           (int16_t)(group->top + bit % LANES),
                           (int16_t)(job->pixels_out ? (int32_t)(sample % channels) : group->part)};
        list[count] = one;
        count += (one.line < job->rows) & (one.output < job->taps->outputs);
        gap &= gap - 1;
        memcpy(group->gap[bit], &gap, sizeof gap);
        group->words ^= (uint64_t)(gap == 0) << bit;
        group += group->words == 0;
    }
    if (group < end)
        return false;
    for (int64_t i = 0; i < count; i += 4)
        settle(job, list + i, hp_min(count - i, 4));
    open->allowed -= count;
    open->groups = open->words = 0;
    return true;
}

/* Rounds the lowest and the highest value that each estimate may stand for, and stores the first.
 * Where the two differ, it is in doubt. */
HP_INLINE void store_bounds(const hp_filter *job, filter_piece piece, doubted_group *group)
{
    const hp_strips *strips = job->strips;
    const int64_t top = group->top, part = group->part;
    const vf unit = vf_load(strips->unit + top), lowest = vf_load(strips->lowest + top),
             highest = vf_load(strips->highest + top);
    const float *results = piece.results + part * PIECE * COLUMN + top;
    uint64_t doubted = 0;
    vi words[4];
    HP_UNROLL
    for (int64_t w = 0; w < 4; w++) {
        vi low[4], high[4];
        HP_UNROLL
        for (int64_t i = 0; i < 4; i++) {
            vf sum = vf_load(results + (4 * w + i) * COLUMN);
            low[i] = vi_round(vf_fma(sum, unit, lowest));
            high[i] = vi_round(vf_fma(sum, unit, highest));
        }
        words[w] = vi_pack_bytes(low, true);
        vi gap = (vi)((vu)vi_pack_bytes(high, true) - (vu)words[w]);
        vi_store(group->gap[w * LANES], gap, false);
        doubted |= (uint64_t)vm_bits(vi_less(vi_set(0), gap)) << w * LANES;
    }
    group->words = doubted;
    store_words(words, job->out + top, piece.rows - top, place_of(job, piece, part),
                bytes_of(job, piece, part));
}

/* Returns false if too many are in doubt, and leaves the outputs from `open->settled` on wrong. */
HP_INLINE bool store_estimates(const hp_filter *job, filter_piece piece, doubts *open)
{
    doubted_group *group = open->group + open->groups;
    for (int32_t part = 0; part < job->channels; part++) {
        for (int32_t top = 0; top < piece.rows; top += LANES) {
            group->first = piece.first;
            group->part = part;
            group->top = top;
            store_bounds(job, piece, group);
            open->words += __builtin_popcountll(group->words);
            group += group->words != 0;
        }
    }
    open->groups = group - open->group;
    open->allowed += PIECE * piece.rows * job->channels / SURE_RESULTS;
    if (open->words < GATHERED && piece.first + PIECE < job->taps->outputs)
        return true;
    if (!settle_all(job, open))
        return false;
    open->settled = piece.first + PIECE;
    return true;
}
#endif

#endif
