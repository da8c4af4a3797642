/* Samples runs that are not wholly inside the input. They may have any positions. A border that
 * does not wrap round leaves a pixel's taps in one block, though it may repeat or swap them. */
#ifndef HP_CPU_WARP_BYTES_EDGES_H
#define HP_CPU_WARP_BYTES_EDGES_H

#include "cpu/warp/border_index.h"
#include "cpu/warp/bytes/blocks.h"
#include "cpu/warp/bytes/store.h"

enum { EDGE_BATCH = 8 }; /* runs take each step together, so that their waits overlap */

typedef struct {
    run_blocks blocks;
    int32_t whole[2][RUN];
    float part[2][RUN];
    int32_t place[2][2][RUN]; /* by axis and tap: 0 or 1 in the block, or negative if outside */
    int32_t constant[RUN];    /* negative where the pixel is the constant */
} edge_run;

/* A plain loop over doubles, which compilers vectorise. */
HP_INLINE void split_run(const byte_source *restrict source, bool projective,
                         const warp_band *restrict band, int32_t left, int64_t row,
                         edge_run *restrict run)
{
    for (int axis = 0; axis < 2; axis++) {
        HP_INDEPENDENT
        for (int32_t i = 0; i < RUN; i++) {
            double position = map_pixel(source, band, axis, left + i, row);
            if (projective)
                position /= map_pixel(source, band, 2, left + i, row);
            hp_position_split(position, false, &run->whole[axis][i], &run->part[axis][i]);
        }
    }
}

/* Sets the places of the vector of pixels from `i` on along `axis`, and their blocks' corners. */
HP_INLINE void place_taps(const byte_source *source, int axis, edge_run *run, int i,
                          int32_t *corner)
{
    const int32_t size = source->size[axis];
    vi index[2];
    HP_UNROLL
    for (int tap = 0; tap < 2; tap++) {
        int32_t lanes[LANES];
        index_through_border(source->plan->border, vi_load(&run->whole[axis][i]) + tap, size,
                             lanes);
        index[tap] = vi_load(lanes);
    }
    /* HP_OUTSIDE is then the highest. */
    const vm swapped = vi_less(index[1] & INT32_MAX, index[0] & INT32_MAX);
    const vi lowest = vi_clamp(vi_select(swapped, index[1], index[0]), 0, size - 2);
    vi_store(corner + i, lowest, false);
    HP_UNROLL
    for (int tap = 0; tap < 2; tap++)
        vi_store(&run->place[axis][tap][i], index[tap] - lowest, false);
}

/* Fills in all of `run` but its blocks' samples. Returns a bit for each position that is invalid.
 */
HP_OUTLINE unsigned locate_edge(int step, const byte_source *restrict source, const warp_band *band,
                                int64_t left, int64_t row, edge_run *restrict run)
{
    if (source->plan->projective)
        split_run(source, true, band, (int32_t)left, row, run);
    else
        split_run(source, false, band, (int32_t)left, row, run);
    unsigned invalid = 0;
    int32_t corner[2][RUN];
    for (int i = 0; i < RUN; i += LANES) {
        const vi first[2] = {vi_load(&run->whole[0][i]), vi_load(&run->whole[1][i])};
        vm constant;
        invalid |=
            vm_bits(find_constant_lanes(source->plan->border, 2, 2, first, source->size, &constant))
            << i;
        vi_store(&run->constant[i], vi_select(constant, vi_set(-1), vi_set(0)), false);
        HP_UNROLL
        for (int axis = 0; axis < 2; axis++)
            place_taps(source, axis, run, i, corner[axis]);
    }
    double offset[RUN];
    for (int i = 0; i < RUN; i++)
        offset[i] = corner[1][i] * (double)source->stride + (corner[0][i] * step + OFFSET_BIAS);
    memcpy(run->blocks.offset, offset, sizeof offset);
    return invalid;
}

HP_INLINE vf pick_tap(const int32_t *place, vf first, vf second, vf constant)
{
    const vi at = vi_load(place);
    return vf_select(vi_less(at, vi_set(0)), constant,
                     vf_select(vi_less(vi_set(0), at), second, first));
}

/* Channel `c` of the vector of pixels from `i` on. */
HP_INLINE vf blend_edge(pixel_layout layout, const edge_run *run, int i, int c, vf constant)
{
    vf block[4], across[4], tap[4];
    block_samples(layout, &run->blocks, i, c, block);
    HP_UNROLL
    for (int k = 0; k < 4; k++)
        block[k] *= vf_set(1 / BYTE_SCALE);
    HP_UNROLL
    for (int k = 0; k < 4; k++)
        across[k] = pick_tap(&run->place[0][k % 2][i], block[k & 2], block[k | 1], constant);
    HP_UNROLL
    for (int k = 0; k < 4; k++)
        tap[k] = pick_tap(&run->place[1][k / 2][i], across[k & 1], across[k | 2], constant);
    const vf sum = sum_taps(tap, (vf[]){vf_load(&run->part[0][i]), vf_load(&run->part[1][i])});
    return vf_select(vi_less(vi_load(&run->constant[i]), vi_set(0)), constant, sum);
}

HP_INLINE void store_edge(pixel_layout layout, const float *constant, pixel_format format,
                          const edge_run *run, uint8_t *to)
{
    for (int i = 0; i < RUN; i += LANES, to += LANES * format.step) {
        vf value[HP_MAX_PIXEL_CHANNELS];
        HP_UNROLL
        for (int c = 0; c < layout.channels; c++)
            value[c] = blend_edge(layout, run, i, c, vf_set(constant[c]));
        store_pixels(layout.channels, format, to, value, false);
    }
}

/* Each span of `list` is one run. Returns the number of invalid positions, leaving out the first
 * `repeated` pixels of each run. */
HP_INLINE int64_t sample_edges(pixel_layout layout, const byte_source *source,
                               const warp_band *band, const span_list *list, int64_t repeated)
{
    const block_bases bases = find_bases(layout, source);
    const pixel_format format = band->format;
    int64_t invalid = 0;
    for (int64_t done = 0; done < list->count; done += EDGE_BATCH) {
        const run_span *span = list->span + done;
        const int64_t count = hp_min(list->count - done, EDGE_BATCH);
        edge_run runs[EDGE_BATCH];
        for (int64_t i = 0; i < count; i++)
            invalid +=
                __builtin_popcount(locate_edge(pixel_step(layout), source, band,
                                               list->left + span[i].first, span[i].row, &runs[i]) >>
                                   repeated);
        for (int64_t i = 0; i < count; i++)
            fetch_blocks(layout, false, &bases, &runs[i].blocks, 0, RUN_PAIRS);
        for (int64_t i = 0; i < count; i++)
            store_edge(layout, source->plan->constant, format, &runs[i],
                       band->row[span[i].row] + (list->left + span[i].first) * format.step);
    }
    return invalid;
}

HP_INLINE void fill_spans_as(int channels, pixel_format format, const byte_source *source,
                             const warp_band *band, const span_list *list)
{
    vf value[HP_MAX_PIXEL_CHANNELS];
    HP_UNROLL
    for (int c = 0; c < channels; c++)
        value[c] = vf_set(source->plan->constant[c]);
    for (const run_span *span = list->span; span < list->span + list->count; span++) {
        uint8_t *to = band->row[span->row] + list->left * format.step;
        for (int64_t x = span->first, end = span->end; x < end; x += LANES)
            store_pixels(channels, format, to + x * format.step, value, false);
    }
}

/* Sets the runs of `list` to the constant. */
HP_INLINE void fill_spans(int channels, const byte_source *source, const warp_band *band,
                          const span_list *list)
{
    const pixel_format format = band->format;
    if (format.interleaved)
        fill_spans_as(channels, interleaved_bytes(channels), source, band, list);
    else if (format.type == HP_U8)
        fill_spans_as(channels, planar_bytes(format.channel_stride), source, band, list);
    else
        fill_spans_as(channels, format, source, band, list);
}

#endif
