/* The horizontal pass in fp32, over transposed columns. They are made just before they are needed,
 * from whole lines or by the vertical pass itself, so they stay in the nearest cache. */
#ifndef HP_CPU_RESIZE_KERNEL_FILTER_H
#define HP_CPU_RESIZE_KERNEL_FILTER_H

#include "cpu/resize/kernel_doubts.h"
#include "cpu/resize/kernel_filter_near.h"
#include "cpu/resize/kernel_filter_store.h"

/* The samples from `origin` to `end` of the lines from `top` on, each as a column. */
typedef struct {
    float *columns;
    int64_t top, origin, end;
} held_columns;

/* Makes `held` cover the samples from `start` to `end`. */
HP_INLINE void hold(const hp_filter *job, held_columns *held, int64_t start, int64_t end)
{
    if (held->end <= start) {
        held->origin = held->end = start & -HP_MAX_LANES;
    } else if (end + hp_max(STRIP_WIDTH, job->taps->taps * job->channels + HP_MAX_LANES) >
               held->origin + job->room) {
        memmove(held->columns, held->columns + (start - held->origin) * COLUMN,
                (held->end - start) * COLUMN * sizeof(float));
        held->origin = start;
    }
#if LANES > 1
    /* The last strip overlaps the one before it. */
    for (; job->strips && held->end < end; held->end += STRIP_WIDTH) {
        int64_t at = hp_min(held->end, job->strips->width - STRIP_WIDTH);
        HP_KERNEL(blend_strip)(job->strips, at, held->columns + (at - held->origin) * COLUMN);
    }
#endif
    if (held->end >= end)
        return;
    const int32_t stride = (int32_t)job->stride;
    const int64_t count = hp_round_up(end - held->end, HP_MAX_LANES);
    const float *from = (const float *)((const uint8_t *)job->lines + held->top * stride) +
                        (held->end - job->panel.columns.first * job->channels);
    float *to = held->columns + (held->end - held->origin) * COLUMN;
    for (int64_t x = 0; x < count; x += 4)
        transpose_four(from + x, stride, to + x * COLUMN, 1);
    held->end += count;
}

/* How many outputs are summed at once, and how many vectors each has: enough to keep the FMA units
 * busy, and few enough for the registers. */
typedef struct {
    int outputs, vectors;
    bool blocks; /* the sums may have several */
    int taps;    /* if not 0: a constant number, of which only the last may be past a count */
} sum_shape;

enum { MOST_SUMS = 6 * ROW_VECTORS > 12 ? 6 * ROW_VECTORS : 12 };

typedef struct {
    const float *columns[HP_FILTER_OUTPUTS], *weight;
    const int32_t *count;
    int64_t shared; /* all have this many taps */
    int64_t step;   /* the floats from one tap to the next */
} filter_windows;

/* Past a window's count a weight is -0. Its product with 0 changes no sum, so a tap that is not
 * `shared` has its samples cleared there. */
HP_INLINE void add_tap(sum_shape shape, const filter_windows *windows, int64_t k, bool shared,
                       vf *sum)
{
    vf weight[HP_FILTER_OUTPUTS];
    vf_set_each(windows->weight + k * HP_FILTER_OUTPUTS, shape.outputs, weight);
    HP_UNROLL
    for (int64_t j = 0; j < shape.outputs; j++) {
        const float *column = windows->columns[j] + k * windows->step;
        const vi kept =
            shared ? vi_set(-1) : (vi_set((int32_t)k) - vi_set(windows->count[j])) >> 31;
        HP_UNROLL
        for (int64_t v = 0; v < shape.vectors; v++, sum++)
            *sum = vf_fma(weight[j], vf_from_bits(vi_load(column + v * LANES) & kept), *sum);
    }
}

/* The sums of the taps from `k` to `end`. */
HP_INLINE void sum_taps(sum_shape shape, const filter_windows *windows, int64_t k, int64_t end,
                        vf *sum)
{
    HP_UNROLL
    for (int i = 0; i < shape.outputs * shape.vectors; i++)
        sum[i] = vf_set(-0.0f);
    if (shape.taps) {
        HP_UNROLL
        for (k = 0; k < shape.taps; k++)
            add_tap(shape, windows, k, k < shape.taps - 1, sum);
        return;
    }
    for (const int64_t shared = hp_min(windows->shared, end); k < shared; k++)
        add_tap(shape, windows, k, true, sum);
    for (; k < end; k++)
        add_tap(shape, windows, k, false, sum);
}

/* Blocks past a window's count are -0, which changes neither a sum nor the order of the rest. */
HP_INLINE void sum_blocks(sum_shape shape, const filter_windows *windows, int64_t taps, vf *sum)
{
    vf pending[HP_BLOCK_LEVELS][MOST_SUMS];
    for (int64_t block = 0;; block++) {
        int64_t end = hp_min((block + 1) * HP_BLOCK, taps);
        sum_taps(shape, windows, block * HP_BLOCK, end, sum);
        int level = 0;
        for (; block >> level & 1 || (end == taps && block >> level); level++) {
            if (!(block >> level & 1))
                continue;
            HP_UNROLL
            for (int i = 0; i < shape.outputs * shape.vectors; i++)
                sum[i] += pending[level][i];
        }
        if (end == taps)
            return;
        HP_UNROLL
        for (int i = 0; i < shape.outputs * shape.vectors; i++)
            pending[level][i] = sum[i];
    }
}

/* Makes the results of `piece`, for the channels of `shape` from `channel` on. Unless its sums are
 * very long, a short piece is filled up, so that all its results can be rounded. */
HP_INLINE void sum_piece(sum_shape shape, const hp_filter *job, int64_t channels, int64_t channel,
                         const held_columns *held, const filter_piece *piece)
{
    const int64_t taps = shape.taps ? shape.taps : job->taps->taps, first = piece->first;
    const bool pixels = channels > 1 && job->pixels_out;
    const int64_t per_output = pixels ? channels * COLUMN : COLUMN,
                  per_channel = pixels ? COLUMN : PIECE * COLUMN;
    const int32_t *starts = job->grouped->first + first;
    const float *weights = job->grouped->weight + first * taps;
    const float *base =
        held->columns +
        (job->grouped->base[first / PIECE] * channels + channel - held->origin) * COLUMN;
    float *to = piece->results + channel * per_channel;
    filter_windows windows = {.count = job->grouped->count + first,
                              .shared = job->grouped->fewest[first / PIECE],
                              .step = channels * COLUMN};
    const int64_t outputs = shape.blocks && taps > HP_COUNTED_TAPS ? piece->count : PIECE;
    for (int64_t i = 0; i < outputs; i += shape.outputs, windows.count += shape.outputs) {
        windows.weight = weights + (i & -HP_FILTER_OUTPUTS) * taps + i % HP_FILTER_OUTPUTS;
        HP_UNROLL
        for (int j = 0; j < shape.outputs; j++)
            windows.columns[j] = base + starts[i + j] * windows.step;
        vf sum[MOST_SUMS];
        if (shape.blocks)
            sum_blocks(shape, &windows, taps, sum);
        else
            sum_taps(shape, &windows, 0, taps, sum);
        HP_UNROLL
        for (int64_t j = 0; j < shape.outputs; j++, to += per_output) {
            HP_UNROLL
            for (int64_t v = 0; v < shape.vectors; v++)
                vf_store(to + v / ROW_VECTORS * per_channel + v % ROW_VECTORS * LANES,
                         sum[j * shape.vectors + v]);
        }
    }
}

/* Three channels share each weight. An estimate may add its taps in any order. */
HP_OUTLINE void sum_piece_as(const hp_filter *job, const held_columns *held,
                             const filter_piece *piece)
{
    const bool blocks = job->taps->taps > HP_BLOCK && !(job->strips && job->strips->estimates);
    const int taps = job->taps->taps;
    const int fixed =
        job->channels == 1 && job->grouped->fewest[piece->first / PIECE] >= taps - 1 ? taps : 0;
    if (fixed == 2)
        sum_piece((sum_shape){HP_FILTER_OUTPUTS, ROW_VECTORS, .taps = 2}, job, 1, 0, held, piece);
    else if (fixed == 3)
        sum_piece((sum_shape){HP_FILTER_OUTPUTS, ROW_VECTORS, .taps = 3}, job, 1, 0, held, piece);
    else if (fixed == 4)
        sum_piece((sum_shape){HP_FILTER_OUTPUTS, ROW_VECTORS, .taps = 4}, job, 1, 0, held, piece);
    else if (job->channels == 1 && !blocks)
        sum_piece((sum_shape){HP_FILTER_OUTPUTS, ROW_VECTORS}, job, 1, 0, held, piece);
    else if (job->channels == 3 && !blocks)
        sum_piece((sum_shape){LANES == 16 ? 4 : 2, 3 * ROW_VECTORS}, job, 3, 0, held, piece);
    else
        for (int64_t c = 0; c < job->channels; c++)
            sum_piece((sum_shape){HP_FILTER_OUTPUTS, ROW_VECTORS, true}, job, job->channels, c,
                      held, piece);
}

static int64_t filter_transposed(const hp_filter *job)
{
    const hp_range outputs = job->panel.outputs;
    _Alignas(HP_ALIGNMENT) float results[HP_MAX_PIXEL_CHANNELS * PIECE * COLUMN];
    doubts open;
    start_doubts(&open);
    for (int64_t top = 0; top < job->rows; top += COLUMN) {
        held_columns held = {(float *)job->scratch + HP_STRIP_WIDTH * (int64_t)COLUMN, top};
        filter_piece piece = {top, hp_min(job->rows - top, COLUMN), .results = results};
        for (piece.first = outputs.first; piece.first < outputs.end; piece.first += PIECE) {
            piece.count = hp_min(outputs.end - piece.first, PIECE);
            hp_range span =
                hp_taps_span(job->taps, (hp_range){piece.first, piece.first + piece.count});
            hold(job, &held, span.first * job->channels, span.end * job->channels);
            sum_piece_as(job, &held, &piece);
            if (job->out_type == HP_F32)
                store_floats(HP_F32, job, piece);
            else if (job->out_type == HP_F16)
                store_floats(HP_F16, job, piece);
            else if (!job->strips || !job->strips->estimates)
                store_bytes(job, piece);
            else if (!store_estimates(job, piece, &open))
                return open.settled;
        }
    }
    return outputs.end;
}

static int64_t filter(const hp_filter *job)
{
    if (!job->grouped->near)
        return filter_transposed(job);
    filter_near(job);
    return job->panel.outputs.end;
}

#endif
