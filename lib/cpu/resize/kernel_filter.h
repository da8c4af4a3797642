/* The horizontal pass, in fp32 and in Pillow's arithmetic. The lines are transposed so that lanes
 * are rows: then a tap is one load and one weight for all lanes, at any ratio. */
#ifndef HP_CPU_RESIZE_KERNEL_FILTER_H
#define HP_CPU_RESIZE_KERNEL_FILTER_H

#include "cpu/resize/kernel_filter_near.h"

enum {
    ROW_VECTORS = LANES == 1 ? 1 : HP_FILTER_ROWS / LANES,
    COLUMN = ROW_VECTORS * LANES, /* rows at once, and so words in a transposed column */
    TOGETHER = HP_FILTER_OUTPUTS,
    CHUNK_COLUMNS = 96, /* transposed at a time, to stay in the nearest cache */
    RESULT_WORDS = 16,  /* per row, before they are transposed back */
};

typedef enum { FILTER_FLOAT, FILTER_PILLOW } filter_kind;

/* How many samples of the lines, or of the results, make a word. */
HP_INLINE int samples_per_word(filter_kind kind)
{
    return kind == FILTER_FLOAT ? 1 : 4;
}

/* Puts `columns` of the lines at the start of the scratch: a word for each float, or for each pair
 * of bytes. */
HP_INLINE void transpose_lines(filter_kind kind, const hp_filter *job, int top, hp_range columns)
{
    const int per_word = samples_per_word(kind), per_load = 4 * per_word;
    const int words = per_word > 1 ? 8 : 4;
    const int64_t width = (columns.end - columns.first) * job->channels;
    const int64_t skip = (columns.first - job->tile.columns.first) * job->channels * (4 / per_word);
    const int64_t stride = job->stride;
    int32_t at[LANES];
    for (int lane = 0; lane < LANES; lane++)
        at[lane] = lane * (int32_t)stride;
    for (int64_t v = 0; v < ROW_VECTORS && top + v * LANES < job->rows; v++) {
        const uint8_t *from = (const uint8_t *)job->lines + (top + v * LANES) * job->stride + skip;
        int32_t *to = (int32_t *)job->scratch + v * LANES;
        for (int64_t next = 0; next < width; next += per_load) {
            /* Bytes may come straight from the input: the last load overlaps the one before, and
             * each prefetches its share of the rows that follow. */
            int64_t x = per_word > 1 ? hp_min(next, hp_max(width - per_load, 0)) : next;
            for (int line = 0; per_word > 1 && line < LANES; line += 4)
                prefetch(from, (HP_FILTER_ROWS + line + next / 16 % 4) * stride + x);
            vi word[4];
            const uint8_t *column = from + x * (4 / per_word);
            __asm__("" : "+r"(column)); /* one moving pointer; compilers would keep one per row */
            vi_gather(column, at, 1, 16, word);
            HP_UNROLL
            for (int i = 0; i < words; i++)
                vi_store(to + ((per_word > 1 ? x >> 1 : x) + i) * COLUMN,
                         per_word > 1 ? vi_byte_pair(word[i / 2], i % 2) : word[i], false);
        }
    }
}

typedef struct {
    vf part[ROW_VECTORS];
} column_sum;

/* The windows of a group of TOGETHER outputs. */
typedef struct {
    const float *columns[TOGETHER], *weights;
    const int32_t *count;
    int64_t fewest, step; /* the step is the floats from one tap to the next */
} filter_windows;

/* `origin` is the first column in the scratch. */
HP_INLINE filter_windows find_windows(const hp_filter *job, int64_t origin, int64_t channel,
                                      int64_t output)
{
    const hp_grouped_taps *table = job->grouped;
    const uint64_t group = (uint64_t)output / TOGETHER;
    const int64_t step = job->channels * COLUMN;
    const float *base =
        (const float *)job->scratch + (table->base[group] - origin) * step + channel * COLUMN;
    filter_windows windows = {.weights = table->weight + output * job->taps->taps,
                              .count = table->count + output,
                              .fewest = table->fewest[group],
                              .step = step};
    HP_UNROLL
    for (int j = 0; j < TOGETHER; j++)
        windows.columns[j] = j ? base + table->first[output + j] * step : base;
    return windows;
}

HP_INLINE void add_tap(column_sum *sum, const filter_windows *windows, int j, int64_t k)
{
    HP_UNROLL
    for (int64_t v = 0; v < ROW_VECTORS; v++)
        sum->part[v] =
            vf_fma(vf_set(windows->weights[k * TOGETHER + j]),
                   vf_load(windows->columns[j] + k * windows->step + v * LANES), sum->part[v]);
}

/* The chains over the taps from `first` to `end`, or to a window's own end. */
HP_INLINE void sum_taps(const filter_windows *windows, int64_t first, int64_t end,
                        column_sum sum[TOGETHER])
{
    int64_t shared = hp_clamp(windows->fewest, first, end);
    HP_UNROLL
    for (int i = 0; i < TOGETHER * ROW_VECTORS; i++)
        sum[i / ROW_VECTORS].part[i % ROW_VECTORS] = vf_set(-0.0f);
    for (int64_t k = first; k < shared; k++) {
        HP_UNROLL
        for (int j = 0; j < TOGETHER; j++)
            add_tap(&sum[j], windows, j, k);
    }
    for (int64_t k = shared; k < end; k++) {
        HP_UNROLL
        for (int j = 0; j < TOGETHER; j++)
            if (k < windows->count[j])
                add_tap(&sum[j], windows, j, k);
    }
}

/* Blocks past a window's count are -0, which changes neither a sum nor the order of the rest. */
HP_INLINE void sum_blocks(const filter_windows *windows, int64_t taps, column_sum sum[TOGETHER])
{
    column_sum pending[HP_BLOCK_LEVELS][TOGETHER];
    for (int64_t block = 0;; block++) {
        int64_t end = hp_min((block + 1) * HP_BLOCK, taps);
        sum_taps(windows, block * HP_BLOCK, end, sum);
        int level = 0;
        for (; block >> level & 1 || (end == taps && block >> level); level++) {
            if (!(block >> level & 1))
                continue;
            HP_UNROLL
            for (int i = 0; i < TOGETHER * ROW_VECTORS; i++)
                sum[i / ROW_VECTORS].part[i % ROW_VECTORS] +=
                    pending[level][i / ROW_VECTORS].part[i % ROW_VECTORS];
        }
        if (end == taps)
            return;
        HP_UNROLL
        for (int j = 0; j < TOGETHER; j++)
            pending[level][j] = sum[j];
    }
}

/* The sum_ functions leave `count` outputs from `first` on, or a few more, as transposed words. */

HP_INLINE void sum_floats(const hp_filter *job, int64_t origin, int64_t channel, int64_t first,
                          int64_t count, int32_t *words)
{
    const int64_t taps = job->taps->taps;
    for (int64_t i = 0; i < count; i += TOGETHER) {
        filter_windows windows = find_windows(job, origin, channel, first + i);
        column_sum sum[TOGETHER];
        if (taps > HP_BLOCK)
            sum_blocks(&windows, taps, sum);
        else
            sum_taps(&windows, 0, taps, sum);
        HP_UNROLL
        for (int64_t k = 0; k < TOGETHER * (int64_t)ROW_VECTORS; k++)
            vi_store(words + i * COLUMN + k * LANES,
                     vi_from_bits(sum[k / ROW_VECTORS].part[k % ROW_VECTORS]), false);
    }
}

/* One output of each row, not yet clamped. Rows past the last are garbage, and wrap. */
HP_INLINE void sum_pairs(const int32_t *columns, const int32_t *weights, int64_t pairs,
                         vi level[ROW_VECTORS][4], int j)
{
    vu high[ROW_VECTORS], low[ROW_VECTORS];
    HP_UNROLL
    for (int v = 0; v < ROW_VECTORS; v++)
        high[v] = low[v] = (vu)vi_set(0);
    for (int64_t k = 0; k < pairs; k++) {
        HP_UNROLL
        for (int64_t v = 0; v < ROW_VECTORS; v++) {
            vi samples = vi_load(columns + k * COLUMN + v * LANES);
            high[v] += (vu)vi_dot_pairs(samples, vi_set(weights[2 * k]));
            low[v] += (vu)vi_dot_pairs(samples, vi_set(weights[2 * k + 1]));
        }
    }
    HP_UNROLL
    for (int v = 0; v < ROW_VECTORS; v++)
        level[v][j] = hp_pillow_round((vi)((high[v] << (int)HP_PAIR_LOW_BITS) + low[v]));
}

HP_INLINE void sum_integers_of(int64_t pairs, const hp_filter *job, int64_t origin, int64_t first,
                               int64_t count, int32_t *words)
{
    const int32_t *start = job->taps->first, *weight = job->paired.weight, *columns = job->scratch;
    const int64_t last = job->tile.outputs.end - 1;
    for (int64_t i = first; i < first + count; i += 4, words += COLUMN) {
        vi level[ROW_VECTORS][4];
        HP_UNROLL
        for (int j = 0; j < 4; j++) {
            int64_t output = hp_min(i + j, last);
            sum_pairs(columns + (uint64_t)(start[output] - origin) / 2 * COLUMN,
                      weight + 2 * output * pairs, pairs, level, j);
        }
        HP_UNROLL
        for (int64_t v = 0; v < ROW_VECTORS; v++)
            vi_store(words + v * LANES, vi_pack_bytes(level[v], true), false);
    }
}

/* The short sums of mild shrinks, which most models ask for, are unrolled. */
HP_INLINE void sum_integers(const hp_filter *job, int64_t origin, int64_t first, int64_t count,
                            int32_t *words)
{
    const int64_t pairs = job->paired.pairs;
    if (LANES > 1 && pairs == 2)
        sum_integers_of(2, job, origin, first, count, words);
    else if (LANES > 1 && pairs == 3)
        sum_integers_of(3, job, origin, first, count, words);
    else
        sum_integers_of(pairs, job, origin, first, count, words);
}

/* Transposes `count` results per row back, into `rows` of `out` from byte `at` on. */
HP_INLINE void store_rows(filter_kind kind, hp_type type, void *const *out, int rows,
                          const int32_t *words, int64_t at, int64_t count)
{
    enum { QUAD = COLUMN < 4 ? COLUMN : 4 };
    const int64_t per_word = samples_per_word(kind);
    int32_t lanes[LANES];
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = lane * COLUMN;
    for (int64_t x = 0; x < count; x += LANES * per_word) {
        for (int row = 0; row < rows; row += QUAD) {
            vi word[4];
            vi_gather((const uint8_t *)(words + x / per_word * COLUMN + row), lanes, 4, 4 * QUAD,
                      word);
            HP_UNROLL
            for (int i = 0; i < QUAD; i++) {
                if (row + i == rows)
                    break;
                uint8_t *to = (uint8_t *)out[row + i] + at + x * hp_type_bytes(type);
                vi bits = word[i];
                if (x == 0) /* 16 streams of stores are more than the processor follows */
                    prefetch(to, 2 * (int64_t)HP_ALIGNMENT);
                if (kind == FILTER_FLOAT)
                    store_values(type, to, 0, vf_from_bits(bits), count - x, false);
                else if (count - x >= LANES * per_word)
                    vi_store(to, bits, false);
                else
                    store_part(to, &bits, count - x);
            }
        }
    }
}

/* Some outputs of one channel, for the lines from `top` on: at most RESULT_WORDS words of each. */
typedef struct {
    int top;
    int64_t channel, first, count;
} filter_piece;

/* The usual case, with constant counts, loses its tests. */
HP_INLINE void store_results(filter_kind kind, hp_type type, const hp_filter *job,
                             filter_piece piece, const int32_t *words)
{
    const int64_t full = RESULT_WORDS * (int64_t)samples_per_word(kind);
    const int rows = (int)hp_min(job->rows - piece.top, COLUMN);
    const int64_t at = (piece.first - job->tile.outputs.first) * hp_type_bytes(type) +
                       piece.channel * job->out_stride;
    if (piece.count == full && rows == COLUMN)
        store_rows(kind, type, job->out + piece.top, COLUMN, words, at, full);
    else
        store_rows(kind, type, job->out + piece.top, rows, words, at, piece.count);
}

HP_INLINE void filter_outputs(filter_kind kind, const hp_filter *job, int64_t origin,
                              filter_piece piece)
{
    _Alignas(HP_ALIGNMENT) int32_t words[RESULT_WORDS * COLUMN];
    if (kind == FILTER_FLOAT)
        sum_floats(job, origin, piece.channel, piece.first, piece.count, words);
    else
        sum_integers(job, origin, piece.first, piece.count, words);
    if (kind == FILTER_PILLOW || job->out_type == HP_U8)
        store_results(kind, HP_U8, job, piece, words);
    else if (job->out_type == HP_F16)
        store_results(kind, HP_F16, job, piece, words);
    else
        store_results(kind, HP_F32, job, piece, words);
}

HP_INLINE void filter_transposed(filter_kind kind, const hp_filter *job)
{
    const int64_t step = RESULT_WORDS * (int64_t)samples_per_word(kind);
    const hp_range outputs = job->tile.outputs, columns = job->tile.columns;
    const int64_t samples = (columns.end - columns.first) * job->channels;
    const int64_t chunk =
        hp_round_up((outputs.end - outputs.first) * CHUNK_COLUMNS / samples + 1, step);
    for (int top = 0; top < job->rows; top += COLUMN) {
        for (int64_t first = outputs.first; first < outputs.end; first += chunk) {
            int64_t end = hp_min(first + chunk, outputs.end);
            hp_range span = hp_taps_span(job->taps, (hp_range){first, end});
            span.end += span.end % 2; /* bytes go in pairs */
            span.first = hp_clamp(span.end - HP_FILTER_BYTES, columns.first, span.first);
            span.first -= span.first % 4; /* for aligned loads; a tile starts on a multiple too */
            transpose_lines(kind, job, top, span);
            for (int64_t c = 0; c < job->channels; c++)
                for (int64_t at = first; at < end; at += step)
                    filter_outputs(kind, job, span.first,
                                   (filter_piece){top, c, at, hp_min(end - at, step)});
        }
    }
}

static void filter(const hp_filter *job)
{
    if (job->grouped->near)
        filter_near(job);
    else
        filter_transposed(FILTER_FLOAT, job);
}

static void filter_exact(const hp_filter *job)
{
    filter_transposed(FILTER_PILLOW, job);
}

#endif
