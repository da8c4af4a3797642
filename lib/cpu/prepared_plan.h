/* A plan, with the tables and sizes that the CPU's kernels need to run it. */
#ifndef HP_CPU_PREPARED_PLAN_H
#define HP_CPU_PREPARED_PLAN_H

#include "cpu/kernels.h"
#include "cpu/resize/estimate.h"

/* hp_cpu_prepare fills this in. It never changes afterwards, so any number of threads may run it at
 * once. Only the first four fields are for use outside lib/cpu. */
typedef struct {
    const hp_plan *plan;
    const hp_kernels *kernels;
    int64_t scratch_bytes; /* the working memory that each thread must bring with its band */
    int64_t least_rows; /* bands are best a multiple of this; others repeat work or waste lanes */

    /* The horizontal pass of a resize: its taps, the same as the kernel wants
     * them, and the panels that each row is cut into. */
    const hp_taps *horizontal;
    hp_grouped_taps grouped;
    hp_panel *panels;
    int64_t panel_count, panel_columns, panel_outputs; /* the last two are the most of any panel */
    int64_t held_columns; /* how many the horizontal pass holds transposed, here and in --exact */

    /* How many rows a resize holds in a ring: inputs after the horizontal pass, or the partial sums
     * of unfinished outputs. 0 if it needs neither. */
    int64_t ring_rows;

    bool in_strips;               /* whether cpu/resize/strips.h runs the resize */
    const hp_estimate *estimates; /* if it estimates: one for each output row */

    /* The weights of an exact plan, in Pillow's arithmetic or in OpenCV's first pass. */
    hp_pair_taps paired;
    const int64_t *pair_starts; /* as in hp_byte_filter */
    hp_two_taps two_taps;

    /* A remap's output columns that come from the input rather than the constant, and the longest
     * run of those that is a plain copy. */
    hp_range inside, contiguous;

    /* For a point plan that stands for several, as cpu/point/fusion.h makes: one per channel. */
    const hp_level_formula *formulas;
} hp_cpu_plan;

#endif
