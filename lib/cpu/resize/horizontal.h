/* Sets up the horizontal pass, which goes tile by tile so that its rows stay in cache. */
#ifndef HP_CPU_RESIZE_HORIZONTAL_H
#define HP_CPU_RESIZE_HORIZONTAL_H

#include "cpu/runners.h"

/* Cuts the pass into tiles of about `width` columns or outputs, and sets `scratch_bytes` to what it
 * needs. The caller may add more, which then starts on a cache line. */
bool hp_across_prepare(hp_cpu_plan *cpu, const hp_taps *taps, int64_t width, hp_arena *arena,
                       hp_error *error);
int64_t hp_across_scratch_bytes(const hp_cpu_plan *cpu);

/* A filter in the band's scratch, with no tile and no rows yet. */
hp_filter hp_across_start(const hp_cpu_plan *cpu, const hp_band *band, hp_type out_type);

/* Where the filter's next row is to be put. */
static inline void *hp_across_line(const hp_filter *filter)
{
    return (uint8_t *)filter->lines + filter->rows * filter->stride;
}

static inline int64_t hp_range_size(hp_range range)
{
    return range.end - range.first;
}

#endif
