/* What the parts of the warp of bytes share: its input, and a band of its output. A band is cut
 * into *tiles*, and each row of a tile into *runs* of pixels, which are sampled together. */
#ifndef HP_CPU_WARP_BYTES_BAND_H
#define HP_CPU_WARP_BYTES_BAND_H

#include "cpu/simd/memory.h"
#include "plan/warp_math.h"

enum { RUN = HP_WARP_BYTES_WIDTH, TILE_RUNS = 8, TILE_WIDTH = TILE_RUNS * RUN, BAND_ROWS = 32 };

/* How the input holds a pixel. It is a constant by the time that a function is inlined. */
typedef struct {
    int channels;
    bool interleaved;
} pixel_layout;

/* The bytes from one pixel of the input to the next. */
HP_INLINE int pixel_step(pixel_layout layout)
{
    return layout.interleaved ? layout.channels : 1;
}

HP_INLINE int pixel_planes(pixel_layout layout)
{
    return layout.interleaved ? 1 : layout.channels;
}

/* An item of the input. */
typedef struct {
    const hp_warp_plan *plan;
    double matrix[3][3]; /* the plan's, with a third row even if that is not projective */
    const uint8_t *data;
    int64_t stride, channel_stride; /* in bytes */
    int32_t size[2];
} byte_source;

/* How the output holds a pixel. */
typedef struct {
    hp_type type;
    bool interleaved;
    int64_t step, channel_stride; /* in bytes */
} pixel_format;

/* The usual formats, spelt out so that a loop that is given one has no tests of it. */

HP_INLINE pixel_format interleaved_bytes(int channels)
{
    return (pixel_format){HP_U8, true, channels, 1};
}

HP_INLINE pixel_format planar_bytes(int64_t channel_stride)
{
    return (pixel_format){HP_U8, false, 1, channel_stride};
}

typedef struct {
    _Alignas(HP_ALIGNMENT) double start[3][BAND_ROWS]; /* the matrix times each row's first pixel */
    uint8_t *row[BAND_ROWS];
    int64_t width, height;
    pixel_format format;
} warp_band;

/* Some runs side by side. The columns count from their tile's left. */
typedef struct {
    int32_t row, first, end;
} run_span;

/* Those runs of a tile that are sampled in one way. */
typedef struct {
    run_span span[BAND_ROWS * TILE_RUNS];
    int64_t count, left;
} span_list;

/* The bits of hp_position_mapped, for column `x` of one of the band's rows. */
HP_INLINE double map_pixel(const byte_source *source, const warp_band *band, int axis, double x,
                           int64_t row)
{
    return fma(source->matrix[axis][0], x, band->start[axis][row]);
}

/* `tap` is in reading order, and `part` by axis. */
HP_INLINE vf sum_taps(const vf tap[4], const vf part[2])
{
    vf across[4], down[4], sum = vf_set(0);
    hp_warp_weights(2, part[0], across);
    hp_warp_weights(2, part[1], down);
    HP_UNROLL
    for (int64_t y = 0; y < 2; y++) {
        vf row = hp_warp_add(0, sum, across[0], tap[2 * y]);
        sum = hp_warp_add((int)y, sum, down[y], hp_warp_add(1, row, across[1], tap[2 * y + 1]));
    }
    return sum;
}

#endif
