/* Samples runs whose taps are all inside the input, in three steps:
 *
 * 1. locate_run works out the positions;
 * 2. fetch_blocks copies the taps;
 * 3. blend_run sums them and stores the pixels.
 *
 * The runs go through a queue, and each turn of the loop takes each step for a different run. The
 * copying then overlaps with the arithmetic, and no load waits for a recent store. */
#ifndef HP_CPU_WARP_BYTES_INSIDE_H
#define HP_CPU_WARP_BYTES_INSIDE_H

#include "cpu/warp/bytes/blocks.h"
#include "cpu/warp/bytes/doubles.h"
#include "cpu/warp/bytes/store.h"

enum { LAG = 3, QUEUE_SLOTS = 2 * LAG + 1 }; /* a run waits LAG turns between its steps */
enum { AHEAD = 128 };                        /* how many columns of the output ahead to prefetch */

/* A run on its way through the steps. */
typedef struct run_slot {
    run_blocks blocks;
    float part[2][RUN];
    uint8_t *to; /* NULL if the slot is empty */
    struct run_slot *next, *to_fetch;
} run_slot;

/* A ring of slots. */
typedef struct {
    run_slot slots[QUEUE_SLOTS];
    run_slot *free;
} run_queue;

HP_INLINE void start_queue(run_queue *queue)
{
    for (int i = 0; i < QUEUE_SLOTS; i++) {
        queue->slots[i].to = NULL;
        queue->slots[i].next = &queue->slots[(i + 1) % QUEUE_SLOTS];
        queue->slots[i].to_fetch = &queue->slots[(i + 1 + LAG) % QUEUE_SLOTS];
    }
    queue->free = queue->slots;
}

/* A row of the output: the matrix times its pixel x is slope * x + start. */
typedef struct {
    vd slope[3], start[3];
} row_line;

/* Stores the fractions of positions of at least 0.5, and returns their whole pixels plus
 * OFFSET_BIAS. The sum's own rounding finds those, in less time than a floor. It may make a whole
 * position the pixel before and a fraction of 1, which blends to the same bits. */
HP_INLINE vd split_positions(vd position, float *part)
{
    const vd biased = position + vd_set(OFFSET_BIAS - 0.5);
    vd_store_floats(part, position - (biased - vd_set(OFFSET_BIAS)));
    return biased;
}

/* Both axes share one division: a product with a correctly rounded reciprocal, corrected by its
 * remainder, is the correctly rounded quotient. */
HP_INLINE void locate_run(int step, bool projective, const row_line *line, vd stride,
                          const double *columns, run_slot *slot)
{
    const vd bias = vd_set(OFFSET_BIAS);
    HP_UNROLL
    for (int i = 0; i < RUN; i += DOUBLE_LANES) {
        const vd x = vd_load(columns + i), divisor = vd_fma(line->slope[2], x, line->start[2]);
        const vd reciprocal = vd_set(1) / divisor;
        vd biased[2];
        HP_UNROLL
        for (int axis = 0; axis < 2; axis++) {
            vd at = vd_fma(line->slope[axis], x, line->start[axis]), rough = at * reciprocal;
            if (projective)
                at = vd_fma(vd_fma(-rough, divisor, at), reciprocal, rough);
            biased[axis] = split_positions(at, &slot->part[axis][i]);
        }
        if (step > 1)
            biased[0] = vd_fma(biased[0] - bias, vd_set(step), bias);
        const vd offset = vd_fma(biased[1] - bias, stride, biased[0]);
        memcpy(&slot->blocks.offset[i], &offset, sizeof offset);
    }
}

HP_INLINE void blend_run(pixel_layout layout, pixel_format format, const run_slot *slot)
{
    uint8_t *to = slot->to;
    for (int i = 0; i < RUN; i += LANES, to += LANES * format.step) {
        const vf part[2] = {vf_load(&slot->part[0][i]), vf_load(&slot->part[1][i])};
        vf value[HP_MAX_PIXEL_CHANNELS], tap[4];
        HP_UNROLL
        for (int c = 0; c < layout.channels; c++) {
            block_samples(layout, &slot->blocks, i, c, tap);
            value[c] = sum_taps(tap, part);
        }
        store_pixels(layout.channels, format, to, value, true);
    }
}

/* Takes the later steps for the runs whose turn it is, and returns the next free slot. It also
 * prefetches what lies `ahead` bytes from the block of one `pixel`. */
HP_INLINE run_slot *advance_queue(pixel_layout layout, const block_bases *bases,
                                  pixel_format format, const run_slot *slot, int64_t pixel,
                                  int64_t ahead)
{
    const int planes = pixel_planes(layout);
    run_slot *fetched = slot->to_fetch, *blended = slot->next;
    if (__builtin_expect(fetched->to != NULL, 1)) {
        HP_UNROLL
        for (int c = 0; c < planes; c++)
            prefetch(block_row(bases, c, 1, fetched->blocks.offset[pixel]), ahead);
        fetch_blocks(layout, true, bases, &fetched->blocks);
    }
    if (__builtin_expect(blended->to != NULL, 1)) {
        HP_UNROLL
        for (int c = 0; c < layout.channels; c++)
            prefetch(blended->to, c * format.channel_stride + AHEAD * format.step);
        blend_run(layout, format, blended);
    }
    return blended;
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

/* Puts the runs of `list` into the queue. Each row prefetches for another pixel of its runs, so
 * that a tile covers what it reads at any angle. */
HP_INLINE void sample_inside(pixel_layout layout, bool projective, const byte_source *source,
                             const warp_band *band, const span_list *list, run_queue *queue)
{
    _Alignas(HP_ALIGNMENT) double columns[TILE_WIDTH];
    for (int32_t i = 0; i < TILE_WIDTH; i++)
        columns[i] = (int32_t)list->left + i;
    const block_bases bases = find_bases(layout, source);
    const pixel_format format = band->format;
    const int64_t ahead = bytes_ahead(pixel_step(layout), source, band, list->left);
    const vd stride = vd_set((double)source->stride);
    run_slot *slot = queue->free;
    row_line line;
    for (int axis = 0; axis < 3; axis++)
        line.slope[axis] = vd_set(source->matrix[axis][0]);
    for (const run_span *span = list->span; span < list->span + list->count; span++) {
        const int64_t row = span->row, end = span->end;
        for (int axis = 0; axis < 3; axis++)
            line.start[axis] = vd_set(band->start[axis][row]);
        uint8_t *to = band->row[row] + list->left * format.step;
        for (int64_t x = span->first; x < end; x += RUN) {
            slot->to = to + x * format.step;
            locate_run(pixel_step(layout), projective, &line, stride, columns + x, slot);
            slot = advance_queue(layout, &bases, format, slot, row, ahead);
        }
    }
    queue->free = slot;
}

/* Finishes the runs that are still in the queue. */
HP_INLINE void empty_queue(pixel_layout layout, const byte_source *source, const warp_band *band,
                           const run_queue *queue)
{
    const block_bases bases = find_bases(layout, source);
    run_slot *slot = queue->free;
    for (int i = 0; i < 2 * LAG; i++) {
        slot->to = NULL;
        slot = advance_queue(layout, &bases, band->format, slot, 0, 0);
    }
}

#endif
