/* A quicker way to the bytes of a shrink from bytes to bytes.
 *
 * The plan's vertical pass turns every input byte into fp32. An *estimate* sums the bytes as
 * integers instead, with weights that are rounded to 16 bits. That moves a result by a known amount
 * at most: a few thousandths of a level. So it can change the result's byte only if that lies this
 * near to the middle between two levels. Such results are *in doubt*. They are under 1% of a
 * photograph, and are worked out again in the plan's way.
 *
 * A triangle's weights lie on two straight ramps, and one output's falling ramp has the rows of the
 * next one's rising ramp. Any ramp's result follows from two running sums of its rows, so each row
 * then takes two additions and no multiplication. */
#ifndef HP_CPU_RESIZE_ESTIMATE_H
#define HP_CPU_RESIZE_ESTIMATE_H

#include "cpu/kernels.h"

/* One output row. Where the passes give a sum of s, the plan's own result is from s * unit + lowest
 * to s * unit + highest levels. */
typedef struct {
    const int16_t *rounded; /* its weights, with a 0 before them and two after */
    hp_ramps ramps;         /* in their place, if that is NULL, as it then is for all rows */
    float unit, lowest, highest;
} hp_estimate;

/* Returns one for each output row of `resize`, in `arena`, or NULL with `error` set. */
const hp_estimate *hp_estimates_make(const hp_resize_plan *resize, hp_arena *arena,
                                     hp_error *error);

#endif
