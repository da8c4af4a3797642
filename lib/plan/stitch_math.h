/* The weighted mean of overlapping tiles, for one lane or many. Include the primitives first.
 *
 * A pixel takes its tiles in reading order, and each moves the mean of those before it. Unlike a
 * sum divided by the weights, that leaves a value on which all tiles agree exactly as it is. */
#ifndef HP_PLAN_STITCH_MATH_H
#define HP_PLAN_STITCH_MATH_H

#include "plan/sample_math.h"

/* One tile's entries at one pixel, from the tables of hp_stitch_plan. */
typedef struct {
    vf weight[2], before[2]; /* by hp_axis */
    vf total;
} hp_stitch_weights;

/* The mean with a tile's `sample` taken in. The first tile of a pixel ignores `mean`. */
HP_INLINE vf hp_stitch_add(vf mean, vf sample, hp_stitch_weights at)
{
    vf weight = at.weight[HP_AXIS_H] * at.weight[HP_AXIS_W];
    vf before = vf_fma(at.before[HP_AXIS_H], at.total, at.weight[HP_AXIS_H] * at.before[HP_AXIS_W]);
    vf share = weight / (before + weight), gap = sample - mean;
    /* The first form rounds less. The second keeps an infinity, and cannot overflow. */
    vf moved = vf_select(vf_less(vf_abs(gap), vf_set(INFINITY)), vf_fma(gap, share, mean),
                         vf_fma(sample, share, mean * (vf_set(1) - share)));
    return vf_select(vm_or(vf_equal(before, vf_set(0)), vf_equal(sample, mean)), sample, moved);
}

#endif
