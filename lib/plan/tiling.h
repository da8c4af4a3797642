/* Where the tiles of a picture lie. One definition serves tile and stitch on every back end. */
#ifndef HP_PLAN_TILING_H
#define HP_PLAN_TILING_H

#include "core/tensor.h"

/* Along one axis, `count` tiles of `size` cover `side` pixels. They start every `stride` pixels,
 * except that the last is moved back to end at the edge. Tiles are numbered in reading order, and
 * picture after picture. */
typedef struct {
    int32_t side, size, stride, count;
} hp_tiling;

/* Takes an `overlap` under `size`, and a `size` up to `side`, which is at most HP_MAX_SIDE. */
static inline hp_tiling hp_tiling_make(int64_t side, int64_t size, int64_t overlap)
{
    hp_tiling tiling = {(int32_t)side, (int32_t)size, (int32_t)(size - overlap),
                        (int32_t)hp_div_up(side - size, size - overlap) + 1};
    return tiling;
}

/* The first pixel of a tile. */
HP_INLINE int32_t hp_tiling_start(const hp_tiling *tiling, int32_t tile)
{
    return tile < tiling->count - 1 ? tile * tiling->stride : tiling->side - tiling->size;
}

/* A tile's picture, and its column and row in that. */
typedef struct {
    int64_t picture;
    int32_t index[2]; /* by hp_axis */
} hp_tile_place;

HP_INLINE hp_tile_place hp_tiling_place(const hp_tiling tiling[2], int64_t item)
{
    int64_t across = tiling[HP_AXIS_W].count, down = tiling[HP_AXIS_H].count;
    hp_tile_place place = {item / across / down,
                           {(int32_t)(item % across), (int32_t)(item / across % down)}};
    return place;
}

#endif
