/* The horizontal pass, in fp32 and in the 8-bit arithmetics. The lines are transposed so that lanes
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

/* What the results are decides the arithmetic: fp32, Pillow's, or that of OpenCV's first pass. */
typedef enum { FILTER_FLOAT = HP_F32, FILTER_PILLOW = HP_U8, FILTER_OPENCV = HP_U16 } filter_kind;

/* Puts `columns` of the lines at the start of the scratch: a word for each float, or for each pair
 * of bytes. */
HP_INLINE void transpose_lines(filter_kind kind, const hp_filter *job, int top, hp_range columns)
{
    const int per_word = kind == FILTER_FLOAT ? 1 : 4, per_load = 4 * per_word;
    const int words = per_word > 1 ? 8 : 4;
    const int64_t width = columns.end - columns.first;
    const int64_t skip = (columns.first - job->tile.columns.first) * (4 / per_word);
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
    int64_t fewest;
} filter_windows;

/* `origin` is the first column in the scratch. */
HP_INLINE filter_windows find_windows(const hp_filter *job, int64_t origin, int64_t output)
{
    const hp_grouped_taps *table = job->grouped;
    uint64_t group = (uint64_t)output / TOGETHER;
    const float *base = (const float *)job->scratch + (table->base[group] - origin) * COLUMN;
    filter_windows windows = {.weights = table->weight + output * job->taps->taps,
                              .count = table->count + output,
                              .fewest = table->fewest[group]};
    HP_UNROLL
    for (int j = 0; j < TOGETHER; j++)
        windows.columns[j] = j ? base + (int64_t)table->first[output + j] * COLUMN : base;
    return windows;
}

HP_INLINE void add_tap(column_sum *sum, const filter_windows *windows, int j, int64_t k)
{
    HP_UNROLL
    for (int64_t v = 0; v < ROW_VECTORS; v++)
        sum->part[v] = vf_fma(vf_set(windows->weights[k * TOGETHER + j]),
                              vf_load(windows->columns[j] + k * COLUMN + v * LANES), sum->part[v]);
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

HP_INLINE void sum_floats(const hp_filter *job, int64_t origin, int64_t first, int64_t count,
                          int32_t *words)
{
    const int64_t taps = job->taps->taps;
    for (int64_t i = 0; i < count; i += TOGETHER) {
        filter_windows windows = find_windows(job, origin, first + i);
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

/* Two outputs, finished and packed side by side, as they will lie in their row. */
HP_INLINE void sum_two_integers(filter_kind kind, const hp_filter *job, int64_t origin,
                                int64_t output, vu packed[ROW_VECTORS])
{
    const hp_exact_rule rule = kind == FILTER_PILLOW ? HP_EXACT_PILLOW : HP_EXACT_OPENCV_FIRST;
    const int64_t pairs = job->paired.pairs;
    const int32_t *columns[2], *weights[2];
    /* By output, then the weights' high and low bits. Rows past the last are garbage, and wrap. */
    vu sum[2][2][ROW_VECTORS];
    HP_UNROLL
    for (int j = 0; j < 2; j++) {
        int64_t i = hp_min(output + j, job->tile.outputs.end - 1);
        columns[j] =
            (const int32_t *)job->scratch + (uint64_t)(job->taps->first[i] - origin) / 2 * COLUMN;
        weights[j] = job->paired.weight + 2 * i * pairs;
        for (int v = 0; v < ROW_VECTORS; v++)
            sum[j][0][v] = sum[j][1][v] = (vu)vi_set(0);
    }
    for (int64_t k = 0; k < pairs; k++) {
        HP_UNROLL
        for (int64_t i = 0; i < 2 * (int64_t)ROW_VECTORS; i++) {
            int64_t j = i / ROW_VECTORS, v = i % ROW_VECTORS;
            vi samples = vi_load(columns[j] + k * COLUMN + v * LANES);
            sum[j][0][v] += (vu)vi_dot_pairs(samples, vi_set(weights[j][2 * k]));
            sum[j][1][v] += (vu)vi_dot_pairs(samples, vi_set(weights[j][2 * k + 1]));
        }
    }
    HP_UNROLL
    for (int i = 0; i < 2 * ROW_VECTORS; i++) {
        int j = i / ROW_VECTORS, v = i % ROW_VECTORS;
        vi total = (vi)((sum[j][0][v] << (int)HP_PAIR_LOW_BITS) + sum[j][1][v]);
        vu level = (vu)hp_exact_finish(rule, total);
        packed[v] = j ? packed[v] | level << (8 * hp_type_bytes((hp_type)kind)) : level;
    }
}

HP_INLINE void sum_integers(filter_kind kind, const hp_filter *job, int64_t origin, int64_t first,
                            int64_t count, int32_t *words)
{
    for (int64_t i = 0; i < count; i += kind == FILTER_PILLOW ? 4 : 2, words += COLUMN) {
        vu word[ROW_VECTORS], upper[ROW_VECTORS];
        sum_two_integers(kind, job, origin, first + i, word);
        if (kind == FILTER_PILLOW)
            sum_two_integers(kind, job, origin, first + i + 2, upper);
        HP_UNROLL
        for (int64_t v = 0; v < ROW_VECTORS; v++)
            vi_store(words + v * LANES,
                     (vi)(kind == FILTER_PILLOW ? word[v] | upper[v] << 16 : word[v]), false);
    }
}

/* Transposes `count` results per row back, to output `at` of the tile on. */
HP_INLINE void store_rows(hp_type type, const hp_filter *job, int top, int rows,
                          const int32_t *words, int64_t at, int64_t count)
{
    enum { QUAD = COLUMN < 4 ? COLUMN : 4 };
    const int64_t per_word = hp_type_is_levels(type) ? 4 / hp_type_bytes(type) : 1;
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
                uint8_t *to = (uint8_t *)job->out[top + row + i] + (at + x) * hp_type_bytes(type);
                vi bits = word[i];
                if (x == 0) /* 16 streams of stores are more than the processor follows */
                    prefetch(to, 2 * (int64_t)HP_ALIGNMENT);
                if (!hp_type_is_levels(type))
                    store_values(type, to, 0, vf_from_bits(bits), count - x, false);
                else if (count - x >= LANES * per_word)
                    vi_store(to, bits, false);
                else
                    store_part(to, &bits, (count - x) * hp_type_bytes(type));
            }
        }
    }
}

/* The usual case, with constant counts, loses its tests. */
HP_INLINE void store_results(hp_type type, const hp_filter *job, int top, const int32_t *words,
                             int64_t at, int64_t count)
{
    const int64_t full = RESULT_WORDS * (hp_type_is_levels(type) ? 4 / hp_type_bytes(type) : 1);
    if (count == full && job->rows - top >= COLUMN)
        store_rows(type, job, top, COLUMN, words, at, full);
    else
        store_rows(type, job, top, (int)hp_min(job->rows - top, COLUMN), words, at, count);
}

/* Makes `count` outputs of each row from `first` on, at most RESULT_WORDS words of them. */
HP_INLINE void filter_outputs(filter_kind kind, const hp_filter *job, int top, int64_t origin,
                              int64_t first, int64_t count)
{
    _Alignas(HP_ALIGNMENT) int32_t words[RESULT_WORDS * COLUMN];
    if (kind == FILTER_FLOAT)
        sum_floats(job, origin, first, count, words);
    else
        sum_integers(kind, job, origin, first, count, words);
    if (kind == FILTER_FLOAT && job->out_type == HP_F16)
        store_results(HP_F16, job, top, words, first - job->tile.outputs.first, count);
    else
        store_results((hp_type)kind, job, top, words, first - job->tile.outputs.first, count);
}

HP_INLINE void filter_transposed(filter_kind kind, const hp_filter *job)
{
    const int64_t step = RESULT_WORDS * 4 / hp_type_bytes((hp_type)kind);
    const hp_range outputs = job->tile.outputs, columns = job->tile.columns;
    const int64_t chunk = hp_round_up(
        (outputs.end - outputs.first) * CHUNK_COLUMNS / (columns.end - columns.first) + 1, step);
    for (int top = 0; top < job->rows; top += COLUMN) {
        for (int64_t first = outputs.first; first < outputs.end; first += chunk) {
            int64_t end = hp_min(first + chunk, outputs.end);
            hp_range span = hp_taps_span(job->taps, (hp_range){first, end});
            span.end += span.end % 2; /* bytes go in pairs */
            span.first = hp_clamp(span.end - HP_FILTER_BYTES, columns.first, span.first);
            span.first -= span.first % 4; /* for aligned loads; a tile starts on a multiple too */
            transpose_lines(kind, job, top, span);
            for (int64_t at = first; at < end; at += step)
                filter_outputs(kind, job, top, span.first, at, hp_min(end - at, step));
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

static void filter_exact(hp_exact_rule rule, const hp_filter *job)
{
    if (rule == HP_EXACT_PILLOW)
        filter_transposed(FILTER_PILLOW, job);
    else
        filter_transposed(FILTER_OPENCV, job);
}

#endif
