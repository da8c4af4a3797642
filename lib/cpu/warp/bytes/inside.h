/* Samples runs whose taps are all inside the input. A *batch* of them takes three passes:
 *
 * 1. locate_runs works out the positions;
 * 2. blend_runs copies the taps and sums them;
 * 3. store_runs rounds the sums and stores the pixels.
 *
 * One loop for all three is slower. Its constants would not fit the registers, and each turn would
 * be too long for the processor to overlap it with the next. */
#ifndef HP_CPU_WARP_BYTES_INSIDE_H
#define HP_CPU_WARP_BYTES_INSIDE_H

#include "cpu/warp/bytes/blocks.h"
#include "cpu/warp/bytes/doubles.h"
#include "cpu/warp/bytes/store.h"

enum { BATCH_RUNS = 16 };  /* few enough to leave most of the nearest cache to the input */
enum { LAG = 2 };          /* how many runs the copying is ahead of the sums */
enum { DIVIDE_AHEAD = 8 }; /* how many pixels the divisions are ahead of their use */
enum { AHEAD = 128 };      /* how many columns of the output ahead to prefetch */

_Static_assert((int)BATCH_RUNS >= (int)TILE_RUNS, "a batch holds the longest span");

typedef struct {
    run_blocks blocks;
    float part[2][RUN];
    float sum[HP_MAX_PIXEL_CHANNELS][RUN];
    uint8_t *to;
    uint64_t leader; /* the pixel to prefetch for */
} inside_run;

typedef struct {
    inside_run run[BATCH_RUNS];
    int64_t count;
    int64_t ahead; /* the bytes from a block to the one to prefetch, roughly */
} run_batch;

/* A row of the output: the matrix times its pixel x is slope * x + start. */
typedef struct {
    vd slope[3], start[3];
} row_line;

HP_INLINE vd map_columns(const row_line *line, int axis, const double *columns)
{
    return vd_fma(line->slope[axis], vd_load(columns), line->start[axis]);
}

/* Sets the fractions and the offsets of a vector of pixels, which are those from `i` on in their
 * run. `stride` is by axis.
 *
 * Both axes share one `reciprocal` of the divisor: a product with a correctly rounded reciprocal,
 * corrected by its remainder, is the correctly rounded quotient. */
HP_INLINE void locate_pixels(bool projective, const row_line *line, const vd stride[2],
                             const double *columns, vd reciprocal, inside_run *run, int i)
{
    const vd divisor = map_columns(line, 2, columns);
    vd offset = vd_set(OFFSET_BIAS);
    HP_UNROLL
    for (int axis = 0; axis < 2; axis++) {
        vd at = map_columns(line, axis, columns), rough = at * reciprocal;
        if (projective)
            at = vd_fma(vd_fma(-rough, divisor, at), reciprocal, rough);
        const vd whole = vd_floor(at);
        vd_store_floats(&run->part[axis][i], at - whole);
        offset = vd_fma(whole, stride[axis], offset);
    }
    memcpy(&run->blocks.offset[i], &offset, sizeof offset);
}

/* Starts a batch with the spans of `list` from `span` on, and returns the first that did not fit.
 * `columns` has the number of each column of the tile. */
HP_INLINE const run_span *locate_runs(bool projective, int step, const byte_source *source,
                                      const warp_band *band, const double *columns,
                                      const span_list *list, const run_span *span, run_batch *batch)
{
    const vd stride[2] = {vd_set(step), vd_set((double)source->stride)};
    const int64_t out_step = band->format.step;
    inside_run *run = batch->run;
    row_line line;
    for (int axis = 0; axis < 3; axis++)
        line.slope[axis] = vd_set(source->matrix[axis][0]);
    for (int64_t room = BATCH_RUNS * RUN; span < list->span + list->count; span++) {
        const int64_t row = span->row, end = span->end;
        room -= end - span->first;
        if (room < 0)
            break;
        for (int axis = 0; axis < 3; axis++)
            line.start[axis] = vd_set(band->start[axis][row]);
        uint8_t *to = band->row[row] + list->left * out_step;
        vd reciprocal[DIVIDE_AHEAD / DOUBLE_LANES];
        HP_UNROLL
        for (int i = 0; i < DIVIDE_AHEAD; i += DOUBLE_LANES)
            reciprocal[i / DOUBLE_LANES] =
                vd_set(1) / map_columns(&line, 2, columns + span->first + i);
        for (int64_t x = span->first; x < end; x += RUN, run++) {
            run->to = to + x * out_step;
            run->leader = (uint64_t)row % RUN;
            HP_UNROLL
            for (int i = 0; i < RUN; i += DOUBLE_LANES) {
                vd *held = &reciprocal[i % DIVIDE_AHEAD / DOUBLE_LANES];
                const vd own = *held;
                *held = vd_set(1) / map_columns(&line, 2, columns + x + i + DIVIDE_AHEAD);
                locate_pixels(projective, &line, stride, columns + x + i, own, run, i);
            }
        }
    }
    batch->count = run - batch->run;
    return span;
}

/* Each row prefetches for another pixel of its runs, so that a tile covers what it reads at any
 * angle. */
HP_INLINE void prefetch_blocks(pixel_layout layout, const block_bases *bases, const inside_run *run,
                               int64_t ahead)
{
    HP_UNROLL
    for (int plane = 0; plane < pixel_planes(layout); plane++)
        prefetch(block_row(bases, plane, 1, run->blocks.offset[run->leader]), ahead);
}

/* Copies the taps of the run `fetched` if it `fetches`, and sums those of `blended` if it `blends`.
 * The copying is loads and stores, and the sums are arithmetic. The processor looks only a short
 * way ahead for work to overlap, so each vector of sums comes with its share of the copying. */
HP_INLINE void fetch_and_blend(pixel_layout layout, const block_bases *bases, int64_t ahead,
                               bool fetches, inside_run *fetched, bool blends, inside_run *blended)
{
    const int channels = layout.channels, shares = RUN / LANES * channels;
    if (fetches)
        prefetch_blocks(layout, bases, fetched, ahead);
    HP_UNROLL
    for (int i = 0; i < RUN; i += LANES) {
        vf part[2], tap[HP_MAX_PIXEL_CHANNELS][4];
        HP_UNROLL
        for (int axis = 0; axis < 2; axis++)
            if (blends)
                part[axis] = vf_in_register(vf_load(&blended->part[axis][i]));
        HP_UNROLL
        for (int c = 0; c < channels; c++)
            if (blends && layout.interleaved) /* all at once, since they share their loads */
                block_samples(layout, &blended->blocks, i, c, tap[c]);
        HP_UNROLL
        for (int c = 0; c < channels; c++) {
            const int share = i / LANES * channels + c;
            if (fetches)
                fetch_blocks(layout, true, bases, &fetched->blocks, RUN_PAIRS * share / shares,
                             RUN_PAIRS * (share + 1) / shares);
            if (blends && !layout.interleaved)
                block_samples(layout, &blended->blocks, i, c, tap[c]);
            if (blends)
                vf_store(&blended->sum[c][i], sum_taps(tap[c], part));
        }
    }
}

/* The copying is LAG runs ahead, so that no load waits for a recent store. */
HP_INLINE void blend_runs(pixel_layout layout, const byte_source *source, run_batch *batch)
{
    const block_bases bases = find_bases(layout, source);
    const int64_t lag = hp_min(batch->count, LAG), ahead = batch->ahead;
    inside_run *run = batch->run, *end = run + batch->count;
    for (int64_t i = 0; i < lag; i++)
        fetch_and_blend(layout, &bases, ahead, true, run + i, false, NULL);
    for (; run < end - lag; run++)
        fetch_and_blend(layout, &bases, ahead, true, run + LAG, true, run);
    for (; run < end; run++)
        fetch_and_blend(layout, &bases, ahead, false, NULL, true, run);
}

/* Bytes in planes are packed four vectors at a time, which takes fewer shuffles. */
HP_INLINE void store_planar_bytes(int channels, int64_t channel_stride, const inside_run *run)
{
    const int count = channels * RUN;
    uint8_t *to = run->to;
    uint8_t bytes[HP_MAX_PIXEL_CHANNELS * RUN];
    HP_UNROLL
    for (int i = 0; i < count; i += 4 * LANES) {
        vi level[4];
        HP_UNROLL
        for (int k = 0; k < 4; k++) {
            const int at = i + k * LANES % (count - i); /* those past the end are repeats */
            level[k] = round_scaled(vf_load(&run->sum[at / RUN][at % RUN]));
        }
        vi_store(bytes + i, vi_pack_bytes(level, false), false);
    }
    HP_UNROLL
    for (int64_t c = 0; c < channels; c++)
        memcpy(to + c * channel_stride, bytes + c * RUN, RUN);
}

HP_INLINE void store_runs_as(int channels, pixel_format format, const run_batch *batch)
{
    for (const inside_run *run = batch->run, *end = run + batch->count; run < end; run++) {
        uint8_t *to = run->to;
        HP_UNROLL
        for (int c = 0; c < channels; c++)
            if (c == 0 || !format.interleaved)
                prefetch(to, c * format.channel_stride + AHEAD * format.step);
        if (format.type == HP_U8 && !format.interleaved) {
            store_planar_bytes(channels, format.channel_stride, run);
            continue;
        }
        for (int i = 0; i < RUN; i += LANES) {
            vf value[HP_MAX_PIXEL_CHANNELS];
            HP_UNROLL
            for (int c = 0; c < channels; c++)
                value[c] = vf_load(&run->sum[c][i]);
            store_pixels(channels, format, to + i * format.step, value, true);
        }
    }
}

HP_INLINE void store_runs(int channels, pixel_format format, const run_batch *batch)
{
    if (format.interleaved)
        store_runs_as(channels, interleaved_bytes(channels), batch);
    else if (format.type == HP_U8)
        store_runs_as(channels, planar_bytes(format.channel_stride), batch);
    else
        store_runs_as(channels, format, batch);
}

/* The bytes from where column `left` samples to where the one AHEAD of it does, roughly. */
HP_INLINE int64_t bytes_ahead(int step, const byte_source *source, const warp_band *band,
                              int64_t left)
{
    const double from = (double)left, to = from + AHEAD;
    int64_t moved[2];
    for (int axis = 0; axis < 2; axis++) {
        double by = map_pixel(source, band, axis, to, 0) / map_pixel(source, band, 2, to, 0) -
                    map_pixel(source, band, axis, from, 0) / map_pixel(source, band, 2, from, 0);
        moved[axis] = fabs(by) < source->size[axis] ? (int64_t)rint(by) : 0;
    }
    return moved[0] * step + moved[1] * source->stride;
}

/* Takes a located batch through blend_runs and store_runs, for one layout of the input. */
typedef void finish_batch(const byte_source *source, pixel_format format, run_batch *batch);

/* `step` is the input's pixel_step. */
HP_OUTLINE void sample_inside(int step, finish_batch *finish, const byte_source *source,
                              const warp_band *band, const span_list *list)
{
    _Alignas(HP_ALIGNMENT) double columns[TILE_WIDTH + DIVIDE_AHEAD];
    for (int32_t i = 0; i < TILE_WIDTH + DIVIDE_AHEAD; i++)
        columns[i] = (int32_t)list->left + i;
    run_batch batch;
    batch.ahead = bytes_ahead(step, source, band, list->left);
    for (const run_span *span = list->span; span < list->span + list->count;) {
        if (source->plan->projective)
            span = locate_runs(true, step, source, band, columns, list, span, &batch);
        else
            span = locate_runs(false, step, source, band, columns, list, span, &batch);
        finish(source, band->format, &batch);
    }
}

#endif
