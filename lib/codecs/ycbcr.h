/* A picture as a JPEG stores it: luma, and two planes of chroma that may be coarser. A reader can
 * deliver these and leave the rest to the pipeline, which has vectors and more threads.
 *
 * They come in *block rows*. Each holds `height` rows of luma, then its rows of Cb, then of Cr. */
#ifndef HP_CODECS_YCBCR_H
#define HP_CODECS_YCBCR_H

#include "core/tensor.h"

enum { HP_YCBCR_PLANES = 3 };

typedef struct {
    int planes;        /* 3, or 1 for gray */
    int height;        /* how many of the picture's rows a block row stands for */
    int across, down;  /* how many pixels share a sample of chroma: 1 or 2 */
    bool interpolated; /* chroma is blended with its neighbours, and not only repeated */
    hp_range columns; /* those that are held: the wanted ones, and the neighbours of their chroma */
    int64_t stride;   /* from one row of luma to the next; that of chroma is `across` times less */
} hp_ycbcr;

static inline int hp_ycbcr_plane_rows(const hp_ycbcr *layout, int plane)
{
    return plane && layout->down == 2 ? layout->height / 2 : layout->height;
}

/* Where in a block row the given row of a plane starts. Row 0 of plane `planes` is its end. */
static inline int64_t hp_ycbcr_offset(const hp_ycbcr *layout, int plane, int64_t row)
{
    if (plane == 0)
        return row * layout->stride;
    int64_t stride = layout->across == 2 ? layout->stride / 2 : layout->stride;
    return layout->height * layout->stride +
           ((int64_t)(plane - 1) * hp_ycbcr_plane_rows(layout, 1) + row) * stride;
}

/* The block rows from which `rows` are made, in a picture that is `height` rows tall. */
static inline hp_range hp_ycbcr_needs(const hp_ycbcr *layout, hp_range rows, int64_t height)
{
    int reach = layout->interpolated && layout->down == 2;
    return (hp_range){hp_max(rows.first - reach, 0) / layout->height,
                      hp_div_up(hp_min(rows.end + reach, height), layout->height)};
}

#endif
