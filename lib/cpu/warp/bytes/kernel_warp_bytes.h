/* The warp_bytes kernel, whose contract is in cpu/kernels.h. It cuts the output into bands, tiles
 * and runs (band.h), and finds where the runs sample from their ends alone (zones.h). Nearly all
 * are wholly inside the input (inside.h) or wholly outside it; edges.h samples the others.
 * Both load their taps through blocks.h, and write through store.h. */
#ifndef HP_CPU_WARP_BYTES_KERNEL_WARP_BYTES_H
#define HP_CPU_WARP_BYTES_KERNEL_WARP_BYTES_H

#include "cpu/warp/bytes/edges.h"
#include "cpu/warp/bytes/inside.h"
#include "cpu/warp/bytes/zones.h"

/* These functions are compiled once for each layout of the input. They are called through pointers
 * and not inlined, so that each loop has the registers to itself. */
typedef struct {
    int step; /* its pixel_step */
    finish_batch *finish;
    int64_t (*others)(const byte_source *source, const warp_band *band, const sorted_tile *tile,
                      int64_t repeated);
} byte_variant;

#define BYTE_VARIANT(name, channels, interleaved)                                                  \
    static void finish_##name(const byte_source *source, pixel_format format, run_batch *batch)    \
    {                                                                                              \
        blend_runs((pixel_layout){channels, interleaved}, source, batch);                          \
        store_runs(channels, format, batch);                                                       \
    }                                                                                              \
    static int64_t others_##name(const byte_source *source, const warp_band *band,                 \
                                 const sorted_tile *tile, int64_t repeated)                        \
    {                                                                                              \
        fill_spans(channels, source, band, &tile->constant);                                       \
        return sample_edges((pixel_layout){channels, interleaved}, source, band, &tile->edges,     \
                            repeated);                                                             \
    }                                                                                              \
    static const byte_variant name = {(interleaved) ? (channels) : 1, finish_##name, others_##name}

BYTE_VARIANT(planar_1, 1, false);
BYTE_VARIANT(planar_2, 2, false);
BYTE_VARIANT(planar_3, 3, false);
BYTE_VARIANT(planar_4, 4, false);
BYTE_VARIANT(interleaved_2, 2, true);
BYTE_VARIANT(interleaved_3, 3, true);
BYTE_VARIANT(interleaved_4, 4, true);

/* Returns the number of invalid positions. */
HP_INLINE int64_t sample_band(const byte_variant *variant, const byte_source *source,
                              const warp_band *band)
{
    const int64_t width = band->width, whole = width / RUN * RUN;
    int64_t invalid = 0;
    for (int64_t done = 0; done < width;) {
        /* If the width is not whole runs, the last run overlaps the one before it. */
        const hp_range columns = done < whole ? (hp_range){done, hp_min(done + TILE_WIDTH, whole)}
                                              : (hp_range){width - RUN, width};
        sorted_tile tile;
        sort_tile(variant->step, source, band, columns, &tile);
        if (tile.inside.count > 0)
            sample_inside(variant->step, variant->finish, source, band, &tile.inside);
        if (tile.constant.count + tile.edges.count > 0)
            invalid += variant->others(source, band, &tile, done - columns.first);
        done = columns.end;
    }
    return invalid;
}

static int64_t warp_bytes(const hp_plan *plan, const hp_view *in, const hp_view *out, int64_t item,
                          hp_range rows)
{
    static const byte_variant *const variants[2][HP_MAX_PIXEL_CHANNELS] = {
        {&planar_1, &planar_2, &planar_3, &planar_4},
        {&planar_1, &interleaved_2, &interleaved_3, &interleaved_4}};
    const hp_shape from = plan->in.shape, to = plan->out.shape;
    byte_source source = {
        .plan = &plan->warp,
        .matrix[2][2] = 1,
        .data = hp_view_row(in, 0, item * from.h),
        .stride = in->row_stride,
        .channel_stride = in->plane_stride,
        .size = {(int32_t)from.w, (int32_t)from.h},
    };
    memcpy(source.matrix, plan->warp.matrix, (2 + plan->warp.projective) * sizeof *source.matrix);
    warp_band band = {.width = to.w,
                      .format = {plan->out.type, plan->out.interleaved,
                                 hp_tensor_row_bytes(&plan->out) / to.w,
                                 plan->out.interleaved ? 1 : out->plane_stride}};
    int64_t invalid = 0;
    for (int64_t top = rows.first; top < rows.end; top += BAND_ROWS) {
        band.height = hp_min(rows.end - top, BAND_ROWS);
        for (int64_t row = 0; row < band.height; row++) {
            const int64_t y = top + row;
            for (int axis = 0; axis < 3; axis++)
                band.start[axis][row] = hp_position_mapped(source.matrix, axis, 0, (double)y);
            band.row[row] = hp_view_row(out, 0, item * to.h + y);
        }
        invalid += sample_band(variants[plan->in.interleaved][from.c - 1], &source, &band);
    }
    return item == 0 ? invalid : 0;
}

#endif
