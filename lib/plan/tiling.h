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

/* The tiles that hold a pixel. */
HP_INLINE hp_range hp_tiling_covering(const hp_tiling *tiling, int32_t pixel)
{
    hp_range tiles = {pixel < tiling->size ? 0 : (pixel - tiling->size) / tiling->stride + 1,
                      pixel < tiling->side - tiling->size ? pixel / tiling->stride + 1
                                                          : tiling->count};
    return tiles;
}

/* The first pixel that is nearer the centre of `tile` than that of the one before. For the tile
 * after the last, this is the side. */
HP_INLINE int32_t hp_tiling_seam(const hp_tiling *tiling, int32_t tile)
{
    if (tile == 0 || tile == tiling->count)
        return tile ? tiling->side : 0;
    return (hp_tiling_start(tiling, tile - 1) + hp_tiling_start(tiling, tile) + tiling->size + 1) /
           2;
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

/* The reverse of that. */
HP_INLINE int64_t hp_tiling_item(const hp_tiling tiling[2], hp_tile_place place)
{
    int64_t row = place.picture * tiling[HP_AXIS_H].count + place.index[HP_AXIS_H];
    return row * tiling[HP_AXIS_W].count + place.index[HP_AXIS_W];
}

#endif
