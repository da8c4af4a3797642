/* The horizontal pass, in fp32 and in the 8-bit arithmetics. The lines are transposed so that lanes
 * are rows: then a tap is one load and one weight for all lanes, at any ratio. */
#ifndef HP_CPU_KERNEL_FILTER_H
#define HP_CPU_KERNEL_FILTER_H

#include "cpu/kernel_filter_near.h"

enum {
    ROW_VECTORS = LANES == 1 ? 1 : HP_FILTER_ROWS / LANES,
    COLUMN = ROW_VECTORS * LANES,        /* rows at once, and so words in a transposed column */
    TOGETHER = ROW_VECTORS == 1 ? 8 : 4, /* outputs at once: enough sums to fill the FMA units */
    PIECE_COLUMNS = 192,                 /* transposed at a time, to stay in the nearest cache */
    RESULT_WORDS = 16,                   /* per row, before they are transposed back */
};

/* What the results are decides the arithmetic: fp32, Pillow's, or that of OpenCV's first pass. */
typedef enum { FILTER_FLOAT = HP_F32, FILTER_PILLOW = HP_U8, FILTER_OPENCV = HP_U16 } filter_kind;

typedef struct {
    vi part[ROW_VECTORS]; /* floats' bits, or integers */
} column_sum;

/* Puts `columns` of the lines at the start of the scratch. */
HP_INLINE void transpose_lines(filter_kind kind, const hp_filter *job, int top, hp_range columns)
{
    const int per_word = kind == FILTER_FLOAT ? 1 : 4, per_load = 4 * per_word;
    const int64_t width = columns.end - columns.first;
    const int64_t skip = (columns.first - job->tile.columns.first) * (4 / per_word);
    int32_t at[LANES];
    for (int lane = 0; lane < LANES; lane++)
        at[lane] = lane * (int32_t)job->stride;
    for (int64_t v = 0; v < ROW_VECTORS && top + v * LANES < job->rows; v++) {
        const uint8_t *from = (const uint8_t *)job->lines + (top + v * LANES) * job->stride + skip;
        int32_t *to = (int32_t *)job->scratch + v * LANES;
        for (int64_t x = 0; x < width; x += per_load, from += 16) {
            vi word[4];
            vi_gather(from, at, 1, 16, word);
            HP_UNROLL
            for (int i = 0; i < per_load; i++) {
                vi bits = word[i / per_word];
                if (per_word > 1)
                    bits = (vi)(((vu)bits >> (i % 4 * 8)) & 255);
                vi_store(to + (x + i) * COLUMN, bits, false);
            }
        }
    }
}

HP_INLINE column_sum start_sum(filter_kind kind)
{
    column_sum sum;
    HP_UNROLL
    for (int v = 0; v < ROW_VECTORS; v++)
        sum.part[v] = kind == FILTER_FLOAT ? vi_from_bits(vf_set(-0.0f)) : vi_set(0);
    return sum;
}

HP_INLINE void add_tap(filter_kind kind, column_sum *sum, const int32_t *columns,
                       const void *weights, int64_t k)
{
    HP_UNROLL
    for (int64_t v = 0; v < ROW_VECTORS; v++) {
        vi sample = vi_load(columns + k * COLUMN + v * LANES);
        if (kind == FILTER_FLOAT)
            sum->part[v] = vi_from_bits(vf_fma(vf_set(((const float *)weights)[k]),
                                               vf_from_bits(sample), vf_from_bits(sum->part[v])));
        else
            sum->part[v] += sample * vi_set(((const int32_t *)weights)[k]);
    }
}

/* The windows of TOGETHER outputs. */
typedef struct {
    const int32_t *columns[TOGETHER];
    const void *weights[TOGETHER];
    int64_t count[TOGETHER], fewest;
} filter_windows;

/* Outputs past the tile's last repeat it. */
HP_INLINE filter_windows find_windows(filter_kind kind, const hp_filter *job, int64_t origin,
                                      int64_t output)
{
    const hp_taps *taps = job->taps;
    const int32_t *weights = kind == FILTER_FLOAT ? (const void *)taps->weight : taps->fixed;
    filter_windows windows = {.fewest = INT32_MAX};
    HP_UNROLL
    for (int j = 0; j < TOGETHER; j++) {
        int64_t i = hp_min(output + j, job->tile.outputs.end - 1);
        windows.columns[j] = (const int32_t *)job->scratch + (taps->first[i] - origin) * COLUMN;
        windows.weights[j] = weights + i * taps->taps;
        windows.count[j] = taps->count[i];
        windows.fewest = hp_min(windows.fewest, taps->count[i]);
    }
    return windows;
}

/* The chains over the taps from `first` to `end`, or to a window's own end. */
HP_INLINE void sum_taps(filter_kind kind, const filter_windows *windows, int64_t first, int64_t end,
                        column_sum sum[TOGETHER])
{
    int64_t shared = hp_clamp(windows->fewest, first, end);
    HP_UNROLL
    for (int j = 0; j < TOGETHER; j++)
        sum[j] = start_sum(kind);
    for (int64_t k = first; k < shared; k++) {
        HP_UNROLL
        for (int j = 0; j < TOGETHER; j++)
            add_tap(kind, &sum[j], windows->columns[j], windows->weights[j], k);
    }
    for (int64_t k = shared; k < end; k++) {
        HP_UNROLL
        for (int j = 0; j < TOGETHER; j++)
            if (k < windows->count[j])
                add_tap(kind, &sum[j], windows->columns[j], windows->weights[j], k);
    }
}

/* A window's blocks past its count are -0, which changes neither a sum nor the order of the rest.
 */
HP_INLINE void sum_blocks(const filter_windows *windows, int64_t taps, column_sum sum[TOGETHER])
{
    column_sum pending[HP_BLOCK_LEVELS][TOGETHER];
    for (int64_t block = 0;; block++) {
        int64_t end = hp_min((block + 1) * HP_BLOCK, taps);
        sum_taps(FILTER_FLOAT, windows, block * HP_BLOCK, end, sum);
        int level = 0;
        for (; block >> level & 1 || (end == taps && block >> level); level++) {
            if (!(block >> level & 1))
                continue;
            HP_UNROLL
            for (int i = 0; i < TOGETHER * ROW_VECTORS; i++) {
                vi *part = &sum[i / ROW_VECTORS].part[i % ROW_VECTORS];
                *part = vi_from_bits(
                    vf_from_bits(*part) +
                    vf_from_bits(pending[level][i / ROW_VECTORS].part[i % ROW_VECTORS]));
            }
        }
        if (end == taps)
            return;
        HP_UNROLL
        for (int j = 0; j < TOGETHER; j++)
            pending[level][j] = sum[j];
    }
}

/* Stores the results as transposed words. Integers are packed, as they will lie in their row. */
HP_INLINE void keep_results(filter_kind kind, const column_sum sum[TOGETHER], int32_t *words)
{
    const int bytes = hp_type_bytes((hp_type)kind), per_word = 4 / bytes;
    hp_exact_rule rule = kind == FILTER_PILLOW ? HP_EXACT_PILLOW : HP_EXACT_OPENCV_FIRST;
    HP_UNROLL
    for (int64_t v = 0; v < ROW_VECTORS; v++) {
        vu word = (vu)vi_set(0);
        HP_UNROLL
        for (int j = 0; j < TOGETHER; j++) {
            vu bits =
                (vu)(kind == FILTER_FLOAT ? sum[j].part[v] : hp_exact_finish(rule, sum[j].part[v]));
            word = j % per_word ? word | bits << (j % per_word * 8 * bytes) : bits;
            if (j % per_word == per_word - 1)
                vi_store(words + (int64_t)(j / per_word) * COLUMN + v * LANES, (vi)word, false);
        }
    }
}

/* Transposes `count` results per row back, to output `at` of the tile on. */
HP_INLINE void store_results(hp_type type, const hp_filter *job, int top, const int32_t *words,
                             int64_t at, int64_t count)
{
    enum { QUAD = COLUMN < 4 ? COLUMN : 4 };
    const int64_t per_word = hp_type_is_integer(type) ? 4 / hp_type_bytes(type) : 1;
    const int rows = (int)hp_min(job->rows - top, COLUMN);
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
                if (!hp_type_is_integer(type))
                    store_values(type, to, 0, vf_from_bits(bits), count - x, false);
                else if (count - x >= LANES * per_word)
                    vi_store(to, bits, false);
                else
                    store_part(to, &bits, (count - x) * hp_type_bytes(type));
            }
        }
    }
}

/* Makes `count` outputs of each row from `first` on, at most RESULT_WORDS words of them. */
HP_INLINE void filter_outputs(filter_kind kind, const hp_filter *job, int top, int64_t origin,
                              int64_t first, int64_t count)
{
    const int64_t per_word = 4 / hp_type_bytes((hp_type)kind), taps = job->taps->taps;
    _Alignas(HP_ALIGNMENT) int32_t words[RESULT_WORDS * COLUMN];
    for (int64_t i = 0; i < count; i += TOGETHER) {
        filter_windows windows = find_windows(kind, job, origin, first + i);
        column_sum sum[TOGETHER];
        if (kind == FILTER_FLOAT && taps > HP_BLOCK)
            sum_blocks(&windows, taps, sum);
        else
            sum_taps(kind, &windows, 0, taps, sum);
        keep_results(kind, sum, words + i / per_word * COLUMN);
    }
    if (kind == FILTER_FLOAT && job->out_type == HP_F16)
        store_results(HP_F16, job, top, words, first - job->tile.outputs.first, count);
    else
        store_results((hp_type)kind, job, top, words, first - job->tile.outputs.first, count);
}

HP_INLINE void filter_transposed(filter_kind kind, const hp_filter *job)
{
    const int64_t step = RESULT_WORDS * 4 / hp_type_bytes((hp_type)kind);
    const hp_range outputs = job->tile.outputs, columns = job->tile.columns;
    const int64_t piece = hp_round_up(
        (outputs.end - outputs.first) * PIECE_COLUMNS / (columns.end - columns.first) + 1, step);
    for (int top = 0; top < job->rows; top += COLUMN) {
        for (int64_t first = outputs.first; first < outputs.end; first += piece) {
            int64_t end = hp_min(first + piece, outputs.end);
            hp_range span = hp_taps_span(job->taps, (hp_range){first, end});
            span.first -= span.first % 4; /* a tile starts on a multiple too */
            transpose_lines(kind, job, top, span);
            for (int64_t at = first; at < end; at += step)
                filter_outputs(kind, job, top, span.first, at, hp_min(end - at, step));
        }
    }
}

static void filter(const hp_filter *job)
{
    if (job->near)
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
