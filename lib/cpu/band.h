/* A band is one thread's share of a plan's work: some rows of one item, in every plane. */
#ifndef HP_CPU_BAND_H
#define HP_CPU_BAND_H

#include "cpu/kernels.h"

typedef struct {
    const hp_view *in;  /* reaches the rows that hp_plan_needs gives for `rows` */
    const hp_view *out; /* reaches `rows` */
    int64_t item;       /* of the output, and of the input too unless the plan changes N */
    hp_range rows;      /* of the output, counted from the item's top */
    void *scratch; /* the plan's `scratch_bytes`, aligned to HP_ALIGNMENT, for this thread alone */
} hp_band;

/* The samples that each pixel has in one row. */
static inline int64_t hp_tensor_pixel_samples(const hp_tensor *tensor)
{
    return tensor->interleaved ? tensor->shape.c : 1;
}

/* Input row `y` of the band's item in `plane`, from column `x` on. */
static inline hp_row hp_band_in(const hp_band *band, int64_t plane, int64_t y, int64_t x)
{
    const hp_tensor *tensor = &band->in->tensor;
    uint8_t *row = hp_view_row(band->in, plane, band->item * tensor->shape.h + y);
    int64_t sample = x * hp_tensor_pixel_samples(tensor);
    return (hp_row){row + sample * hp_type_bytes(tensor->type), tensor->type, false};
}

/* Sets `rows` to the addresses of `count` such rows from `y` on, which may wrap around the ring. */
static inline void hp_band_in_rows(const hp_band *band, int64_t plane, int64_t y, int64_t x,
                                   int64_t count, const void **rows)
{
    const hp_view *view = band->in;
    const uint8_t *row = hp_band_in(band, plane, y, x).data;
    int64_t until_wrap = view->capacity - hp_view_slot(view, band->item * view->tensor.shape.h + y);
    for (int64_t k = 0; k < count; k++)
        rows[k] = row + (k < until_wrap ? k : k - view->capacity) * view->row_stride;
}

/* Output row `y` of the band's item in `plane`. */
static inline hp_row hp_band_out(const hp_band *band, int64_t plane, int64_t y)
{
    const hp_tensor *tensor = &band->out->tensor;
    return (hp_row){hp_view_row(band->out, plane, band->item * tensor->shape.h + y), tensor->type,
                    band->out->uncached};
}

/* The bytes from a row of a planar output to that row of its next channel. */
static inline int64_t hp_band_out_channel_stride(const hp_band *band)
{
    return band->out->tensor.shape.d * band->out->plane_stride;
}

/* The part of a planar `row` from sample `x` on. If `row.stream`, that must start a cache line. */
static inline hp_row hp_row_from(hp_row row, int64_t x)
{
    row.data = (uint8_t *)row.data + x * hp_type_bytes(row.type);
    return row;
}

#endif
