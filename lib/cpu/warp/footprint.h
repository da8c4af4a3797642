/* The cache lines that a patch of a warp will read, listed so that they can be prefetched. A turned
 * patch reads a few lines from each of many rows, which the processor does not foresee, and a few
 * misses cost as much as all of its arithmetic.
 *
 * Start a footprint, add the strips that outline it, and list it in `patch->line`. */
#ifndef HP_CPU_WARP_FOOTPRINT_H
#define HP_CPU_WARP_FOOTPRINT_H

#include "cpu/warp/patch.h"

/* The patch is cut into square cells, and only pixel CELL_PIXEL of each, across and down, is looked
 * at. At any angle, the cell reads no more than the REACH samples before and after that pixel's. */
enum { CELL = 4, CELL_PIXEL = 2, REACH_BEFORE = 3, REACH_AFTER = 6 };
enum { FOOTPRINT_COLUMNS = 32 };

/* For each column of cache lines, modulo FOOTPRINT_COLUMNS: which it is, and the rows read. */
typedef struct {
    int32_t column[FOOTPRINT_COLUMNS], top[FOOTPRINT_COLUMNS], bottom[FOOTPRINT_COLUMNS];
    uint32_t used;
} warp_footprint;

HP_INLINE void footprint_start(warp_footprint *footprint)
{
    footprint->used = 0;
    for (int i = 0; i < FOOTPRINT_COLUMNS; i++) {
        footprint->top[i] = INT32_MAX;
        footprint->bottom[i] = 0;
    }
}

/* Whether a strip is looked at. Only the top and bottom cells are, since the rest lie between. */
HP_INLINE bool outlines_footprint(const warp_patch *patch, int64_t row)
{
    return row % CELL == CELL_PIXEL - CELL_PIXEL % GROUP_HEIGHT &&
           (row < CELL || row + CELL >= patch->height);
}

HP_INLINE void footprint_add(warp_footprint *restrict footprint, const warp_source *source,
                             const warp_strip *strip)
{
    const int shift = __builtin_ctz(HP_ALIGNMENT / hp_type_bytes(source->type));
    const uint32_t width = source->size[0], height = source->size[1];
    const int64_t lanes = strip->lanes;
    uint32_t used = footprint->used;
    for (int64_t i = CELL_PIXEL % GROUP_HEIGHT * GROUP_WIDTH + CELL_PIXEL; i < lanes;
         i += CELL * GROUP_HEIGHT) {
        const int32_t x = strip->whole[0][i], y = strip->whole[1][i];
        if ((uint32_t)x + REACH_AFTER >= width + 2 * REACH_AFTER ||
            (uint32_t)y + REACH_AFTER >= height + 2 * REACH_AFTER)
            continue;
        HP_UNROLL
        for (int side = 0; side < 2; side++) {
            int32_t column = (x + (side ? REACH_AFTER : -REACH_BEFORE)) >> shift;
            uint32_t slot = (uint32_t)column % FOOTPRINT_COLUMNS;
            used |= 1u << slot;
            footprint->column[slot] = column;
            int32_t top = footprint->top[slot], bottom = footprint->bottom[slot];
            __asm__("" : "+r"(top), "+r"(bottom)); /* in vectors, compilers make it slower */
            footprint->top[slot] = y < top ? y : top;
            footprint->bottom[slot] = y > bottom ? y : bottom;
        }
    }
    footprint->used = used;
}

/* False if there are too many lines, as when the positions are far apart. */
HP_INLINE bool list_footprint(const warp_footprint *footprint, const warp_source *source,
                              warp_patch *patch)
{
    const uint32_t per_line = HP_ALIGNMENT / hp_type_bytes(source->type),
                   row_stride = source->stride[1];
    int64_t count = 0;
    for (uint32_t rest = footprint->used; rest; rest &= rest - 1) {
        const int slot = __builtin_ctz(rest);
        const int64_t top = footprint->top[slot] - REACH_BEFORE;
        const int64_t rows = footprint->bottom[slot] + REACH_AFTER + 1 - top;
        if (count + rows > PATCH_LINES)
            return false;
        vu offset =
            (vu)(vi_lanes() + (int32_t)top) * row_stride + footprint->column[slot] * per_line;
        for (int64_t i = 0; i < rows; i += LANES, offset += LANES * row_stride)
            vi_store(&patch->line[count + i], (vi)offset, false);
        count += rows;
    }
    patch->line_count = count;
    return true;
}

/* If list_footprint fails, this lists the line that every fourth pixel reads. */
HP_INLINE void list_samples(const warp_source *source, int taps, warp_patch *patch)
{
    const uint32_t below = (taps - 1) * source->stride[1];
    int64_t count = 0;
    for (int64_t row = 0; row < patch->height; row += GROUP_HEIGHT)
        for (int64_t at = row * PATCH_WIDTH, x = 0; x < patch->width; x += GROUP_WIDTH, at += LANES)
            for (int lane = 0; is_kind(patch, at, GROUP_INSIDE) && lane < LANES; lane += CELL)
                if (LANES > 1 || x % CELL == 0)
                    patch->line[count++] = (int32_t)(patch->offset[at + lane] + below);
    patch->line_count = count;
}

#endif
