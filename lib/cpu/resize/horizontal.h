/* Sets up the horizontal pass, which goes panel by panel so that its rows stay in cache.
 *
 * To run it, start an hp_filter and set its `panel`. For each row, copy the panel's columns to
 * hp_horizontal_line, set `out[rows]`, and add 1 to `rows`. Then call a filter kernel. */
#ifndef HP_CPU_RESIZE_HORIZONTAL_H
#define HP_CPU_RESIZE_HORIZONTAL_H

#include "cpu/band.h"
#include "cpu/prepared_plan.h"

/* Makes `taps` the horizontal pass of `cpu`, cut into panels of about `width` samples in or out,
 * with its tables in `arena`. Sets `cpu->scratch_bytes` to what the pass needs; the caller may add
 * more. Returns false, with `error` set, if memory runs out. */
bool hp_horizontal_prepare(hp_cpu_plan *cpu, const hp_taps *taps, int64_t width, hp_arena *arena,
                           hp_error *error);

/* The bytes at the start of a band's scratch that the pass uses: whole cache lines. */
int64_t hp_horizontal_scratch_bytes(const hp_cpu_plan *cpu);

/* Where the scratch that the caller added starts. */
static inline float *hp_horizontal_scratch_end(const hp_cpu_plan *cpu, const hp_band *band)
{
    return (float *)band->scratch + hp_horizontal_scratch_bytes(cpu) / (int64_t)sizeof(float);
}

/* Returns a filter that works in `band`'s scratch and writes `out_type`, with no panel or rows. */
hp_filter hp_horizontal_start(const hp_cpu_plan *cpu, const hp_band *band, hp_type out_type);

/* Where the next input row of `filter` is to be put. It must have under HP_FILTER_ROWS so far. */
static inline void *hp_horizontal_line(const hp_filter *filter)
{
    return (uint8_t *)filter->lines + filter->rows * filter->stride;
}

static inline int64_t hp_range_size(hp_range range)
{
    return range.end - range.first;
}

#endif
