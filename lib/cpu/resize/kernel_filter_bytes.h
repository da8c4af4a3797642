/* The horizontal pass over bytes, in Pillow's arithmetic. Rows are transposed so that each lane is
 * a row, and holds two neighbouring columns as 16-bit integers. One instruction then takes two taps
 * of an output in all rows. The bytes are put in order as they are loaded and stored, so
 * interleaved pixels cost about what planes do. */
#ifndef HP_CPU_RESIZE_KERNEL_FILTER_BYTES_H
#define HP_CPU_RESIZE_KERNEL_FILTER_BYTES_H

#include "cpu/resize/kernel_columns.h"

enum { GROUPS = HP_BYTE_GROUPS, RUN = 48 /* the fewest columns to transpose at once */ };

/* For one lane, and for rows that are shorter than a quad. */
static void filter_one_by_one(const hp_byte_filter *job)
{
    const hp_taps *taps = job->taps;
    const int64_t in_step = job->pixels_in ? GROUPS : 1, out_step = job->pixels_out ? GROUPS : 1;
    for (int row = 0; row < GROUPS * LANES; row++) {
        int group = row / LANES, lane = row % LANES;
        const uint8_t *in = job->pixels_in ? job->in[0][lane] + group : job->in[group][lane];
        uint8_t *out = job->pixels_out ? job->out[0][lane] + group : job->out[group][lane];
        for (int64_t x = 0; x < taps->outputs; x++) {
            uint32_t sum = 1u << (HP_PILLOW_BITS - 1);
            for (int64_t k = 0; k < taps->count[x]; k++)
                sum +=
                    (uint32_t)taps->fixed[x * taps->taps + k] * in[(taps->first[x] + k) * in_step];
            out[x * out_step] = (uint8_t)hp_clamp((int32_t)sum >> HP_PILLOW_BITS, 0, 255);
        }
    }
}

#if LANES > 1
typedef vi column_pair[GROUPS];

/* These shuffles give each word four columns of one channel, in the order 0, 2, 1, 3. Its even
 * bytes are then one pair of columns, and its odd bytes the next. */
HP_INLINE vi order_of(bool pixels)
{
    static const uint8_t of_pixels[QUAD_BYTES] = {0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11};
    static const uint8_t of_plane[QUAD_BYTES] = {0, 2,  1, 3,  4,  6,  5,  7,
                                                 8, 10, 9, 11, 12, 14, 13, 15};
    const uint8_t *table = pixels ? of_pixels : of_plane, *rows[LANES];
    for (int lane = 0; lane < LANES; lane++)
        rows[lane] = table;
    return vi_load_from_rows(rows, 0);
}

/* Transposes a quad of each of `rows`, from byte `at` on: four pixels, or 16 columns of `group`. */
HP_INLINE void transpose_quad(bool pixels, const uint8_t *const *rows, int64_t at, vi order,
                              column_pair *to, int group)
{
    vi word[4];
    HP_UNROLL
    for (int i = 0; i < 4; i++)
        word[i] = vi_shuffle_quads(vi_load_from_rows(rows + i, at), order);
    vi_transpose_quads(word);
    const int words = pixels ? GROUPS : 4;
    HP_UNROLL
    for (int64_t i = 0; i < words; i++) {
        to[pixels ? 0 : 2 * i][pixels ? i : group] = word[i] & 0x00ff00ff;
        to[pixels ? 1 : 2 * i + 1][pixels ? i : group] = (vi)((vh)word[i] >> 8);
    }
}

/* Transposes the columns from `x` to `end`, or a few more, to `to`. Returns how far it got. Columns
 * past the end of the rows get some of their bytes, which have no weight. */
HP_INLINE int64_t transpose_columns(bool pixels, const hp_byte_filter *job, int64_t x, int64_t end,
                                    column_pair *to)
{
    const int64_t each = pixels ? GROUPS : 1, step = pixels ? 4 : QUAD_BYTES;
    const int64_t last = job->width * each - QUAD_BYTES,
                  columns = hp_round_up(hp_max(end - x, 0), step);
    const vi order = order_of(pixels);
    for (int group = 0; group < (pixels ? 1 : GROUPS); group++) {
        const uint8_t *rows[LANES];
        HP_UNROLL
        for (int lane = 0; lane < LANES; lane++) {
            rows[lane] = job->in[group][lane];
            __asm__("" : "+r"(rows[lane])); /* or they go through memory as vectors, which stalls */
        }
        column_pair *next = to;
        int64_t at = x * each;
        for (int64_t stop = hp_min((x + columns) * each, last + 1); at < stop;
             at += step * each, next += step / 2)
            transpose_quad(pixels, rows, at, order, next, group);
        for (; at < (x + columns) * each; at += step * each, next += step / 2)
            transpose_quad(pixels, rows, last,
                           order + (int32_t)hp_min(at - last, QUAD_BYTES) * 0x01010101, next,
                           group);
    }
    return x + columns;
}

/* What the sums of HP_BYTE_OUTPUTS outputs take. */
typedef struct {
    vi half, bits; /* to round a sum */
    const uint8_t *scratch;
    int64_t origin; /* the `start` of the first column there */
    const int64_t *start;
    const int32_t *weight;
} pair_sums;

/* Sets `level` to the groups' results for `count` outputs, not yet clamped. */
HP_INLINE void sum_pairs(bool wide, int64_t pairs, int count, const pair_sums *self,
                         const int64_t *start, const int32_t *weight, vi level[][GROUPS])
{
    const column_pair *columns[4];
    vu sum[4][GROUPS], high[4][GROUPS];
    HP_UNROLL
    for (int i = 0; i < count; i++) {
        columns[i] = (const void *)(self->scratch + (start[i] - self->origin));
        HP_UNROLL
        for (int g = 0; g < GROUPS; g++) {
            sum[i][g] = (vu)self->half;
            high[i][g] = (vu)vi_set(0);
        }
    }
    int64_t k = 0;
    do {
        HP_UNROLL
        for (int n = 0; n < count * GROUPS; n++) {
            const int i = n / GROUPS, g = n % GROUPS;
            vi samples = wide ? vi_load_once(&columns[i][k][g]) : columns[i][k][g];
            if (wide)
                high[i][g] += (vu)vi_dot_pairs(samples, vi_set(weight[i]));
            sum[i][g] += (vu)vi_dot_pairs(samples, vi_set(weight[4 * wide + i]));
        }
        weight += 4 << wide;
    } while (++k < pairs);
    HP_UNROLL
    for (int n = 0; n < count * GROUPS; n++) {
        const int i = n / GROUPS, g = n % GROUPS;
        level[i][g] =
            wide ? (vi)((high[i][g] << (int)HP_PAIR_LOW_BITS) + sum[i][g]) >> (int)HP_PILLOW_BITS
                 : (vi)sum[i][g] >> self->bits;
    }
}

/* Makes HP_BYTE_OUTPUTS outputs as the words of three quads: one for each group, or 48 interleaved
 * bytes. */
HP_INLINE void sum_outputs(bool wide, bool pixels, int64_t pairs, const pair_sums *self,
                           vi words[GROUPS * 4])
{
    const int together = wide ? 2 : 4; /* as many as the registers hold */
    const int32_t *weight = self->weight;
    const int64_t *start = self->start;
    for (int64_t word = 0; word < 4; word++, start += 4, weight += 4 * pairs << wide) {
        vi level[4][GROUPS];
        HP_UNROLL
        for (int i = 0; i < 4; i += together)
            sum_pairs(wide, pairs, together, self, start + i, weight + i, level + i);
        HP_UNROLL
        for (int64_t g = 0; g < GROUPS; g++) {
            if (pixels)
                words[GROUPS * word + g] = vi_pack_bytes((const vi *)level + 4 * g, true);
            else
                words[4 * g + word] =
                    vi_pack_bytes((vi[]){level[0][g], level[1][g], level[2][g], level[3][g]}, true);
        }
    }
}

/* Out of line, since the sums need every register. */
HP_OUTLINE void sum_outputs_as(const hp_byte_filter *job, const pair_sums *self,
                               vi words[GROUPS * 4])
{
    const int64_t pairs = job->paired.pairs;
    if (job->paired.wide && job->pixels_out)
        sum_outputs(true, true, pairs, self, words);
    else if (job->paired.wide)
        sum_outputs(true, false, pairs, self, words);
    else if (job->pixels_out)
        sum_outputs(false, true, pairs, self, words);
    else
        sum_outputs(false, false, pairs, self, words);
}

/* Transposes those words back. Only a row of fewer outputs has a `count` of fewer. */
HP_INLINE void store_outputs(const hp_byte_filter *job, vi words[GROUPS * 4], int64_t output,
                             int64_t count)
{
    const bool pixels = job->pixels_out;
    HP_UNROLL
    for (int64_t g = 0; g < GROUPS; g++) {
        uint8_t *const *rows = job->out[pixels ? 0 : g];
        int64_t at = pixels ? GROUPS * output + g * QUAD_BYTES : output;
        vi quads[4] = {words[4 * g], words[4 * g + 1], words[4 * g + 2], words[4 * g + 3]};
        store_words(quads, rows, LANES, at, pixels ? GROUPS * count - g * QUAD_BYTES : count);
    }
}

static void filter_in_lanes(const hp_byte_filter *job)
{
    const hp_taps *taps = job->taps;
    const int64_t count = hp_min(taps->outputs, HP_BYTE_OUTPUTS);
    const int64_t limit = (taps->first[taps->outputs - 1] & ~1) + 2 * job->paired.pairs;
    int64_t origin = 0, held = 0; /* the scratch has the columns from one to the other */
    pair_sums sums = {vi_set(1 << job->paired.bits >> 1), vi_set(job->paired.bits), job->scratch};
    for (int64_t next = 0; next < taps->outputs; next += HP_BYTE_OUTPUTS) {
        int64_t output = hp_min(next, taps->outputs - count), start = taps->first[output] & ~1;
        int64_t end = (taps->first[output + count - 1] & ~1) + 2 * job->paired.pairs;
        if (end + QUAD_BYTES > origin + job->room || start < origin)
            origin = held = start;
        if (end > held) {
            column_pair *to = (column_pair *)job->scratch + (held - origin) / 2;
            end = hp_max(end, hp_min(held + RUN, hp_min(limit, origin + job->room - QUAD_BYTES)));
            held = job->pixels_in ? transpose_columns(true, job, held, end, to)
                                  : transpose_columns(false, job, held, end, to);
        }
        vi words[GROUPS * 4];
        sums.origin = origin / 2 * (int64_t)sizeof(column_pair);
        sums.start = job->start + next;
        sums.weight = job->paired.weight + (next * job->paired.pairs << job->paired.wide);
        sum_outputs_as(job, &sums, words);
        store_outputs(job, words, output, count);
    }
}
#endif

static void filter_exact(const hp_byte_filter *job)
{
#if LANES > 1
    if (job->width * (job->pixels_in ? GROUPS : 1) >= QUAD_BYTES) {
        filter_in_lanes(job);
        return;
    }
#endif
    filter_one_by_one(job);
}

#endif
