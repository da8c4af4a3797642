/* Tells which runs sample wholly inside the input, and which wholly miss it. A matrix takes a row
 * to a line. So if the divisor has one sign at two pixels of a row, and both sample on one side of
 * an edge of the input, every pixel between them does. */
#ifndef HP_CPU_WARP_BYTES_ZONES_H
#define HP_CPU_WARP_BYTES_ZONES_H

#include "cpu/warp/bytes/band.h"

/* A pixel's *zones* are these bits. Those that two pixels share hold for all between them. */
enum {
    ZONE_INSIDE = 1,              /* inside.h may sample it */
    ZONE_MISSES = 2 | 4 | 8 | 16, /* it is valid, and all its taps are past one of the four edges */
    ZONE_NEGATIVE = 5,            /* the bits are shifted by this if the divisor is negative */
};

/* In pixels; far more than the rounding of a position. */
#define ZONE_MARGIN 0x1p-10

/* Sets the zones of column `x` in each row. To need no division, it scales the bounds. */
HP_OUTLINE void find_zones(int step, const byte_source *restrict source,
                           const warp_band *restrict band, int64_t x, int64_t *restrict zones)
{
    /* These leave the room that a `roomy` fetch_blocks needs. */
    const double low[2] = {(step == 1 ? 2 : 0) + ZONE_MARGIN, ZONE_MARGIN};
    const double high[2] = {source->size[0] - (step == 3 ? 2 : 1) - ZONE_MARGIN,
                            source->size[1] - 1 - ZONE_MARGIN};
    const double past[2] = {source->size[0] + ZONE_MARGIN, source->size[1] + ZONE_MARGIN};
    const int64_t height = band->height;
    HP_INDEPENDENT
    for (int64_t row = 0; row < height; row++) {
        const double divisor = map_pixel(source, band, 2, (double)x, row), unit = fabs(divisor);
        int64_t inside = ZONE_INSIDE, misses = 0;
        bool ordinary = (unit > 0x1p-500) & (unit < 0x1p500);
        HP_UNROLL
        for (int axis = 0; axis < 2; axis++) {
            const double at = copysign(1, divisor) * map_pixel(source, band, axis, (double)x, row);
            ordinary &= fabs(at) < HP_POSITION_LIMIT / 2 * unit;
            inside = ((at > low[axis] * unit) & (at < high[axis] * unit)) ? inside : 0;
            misses |= at < (-1 - ZONE_MARGIN) * unit ? 2 << 2 * axis : 0;
            misses |= at > past[axis] * unit ? 4 << 2 * axis : 0;
        }
        const int64_t bits = ordinary ? inside | misses : 0;
        zones[row] = divisor < 0 ? bits << ZONE_NEGATIVE : bits;
    }
}

HP_INLINE bool in_zone(int64_t zones, int bits)
{
    return zones & (bits | bits << ZONE_NEGATIVE);
}

/* The runs of a tile, by where they sample. */
typedef struct {
    span_list inside, constant, edges;
} sorted_tile;

/* Sorts the tile of these `columns`, which are whole runs. `step` is the input's pixel_step. */
HP_OUTLINE void sort_tile(int step, const byte_source *source, const warp_band *band,
                          hp_range columns, sorted_tile *restrict tile)
{
    const int32_t runs = (int32_t)(columns.end - columns.first) / RUN;
    const int misses = source->plan->border == HP_BORDER_CONSTANT ? ZONE_MISSES : 0;
    int64_t zones[TILE_RUNS + 1][BAND_ROWS]; /* where each run starts, and where the last ends */
    find_zones(step, source, band, columns.first, zones[0]);
    find_zones(step, source, band, columns.end - 1, zones[runs]);
    bool found_all = false;
    int64_t inside = 0, constant = 0, edges = 0;
    for (int32_t row = 0; row < band->height; row++) {
        if (in_zone(zones[0][row] & zones[runs][row], ZONE_INSIDE)) {
            tile->inside.span[inside++] = (run_span){row, 0, runs * RUN};
            continue;
        }
        if (in_zone(zones[0][row] & zones[runs][row], misses)) {
            tile->constant.span[constant++] = (run_span){row, 0, runs * RUN};
            continue;
        }
        for (int64_t i = 1; !found_all && i < runs; i++)
            find_zones(step, source, band, columns.first + i * RUN, zones[i]);
        found_all = true;
        for (int32_t i = 0; i < runs; i++) {
            const int64_t shared = zones[i][row] & zones[i + 1][row];
            const run_span run = {row, i * RUN, (i + 1) * RUN};
            if (in_zone(shared, ZONE_INSIDE))
                tile->inside.span[inside++] = run;
            else if (in_zone(shared, misses))
                tile->constant.span[constant++] = run;
            else
                tile->edges.span[edges++] = run;
        }
    }
    tile->inside.count = inside;
    tile->constant.count = constant;
    tile->edges.count = edges;
    tile->inside.left = tile->constant.left = tile->edges.left = columns.first;
}

#endif
