/* Arithmetic on stored samples, for one lane or many. Include the primitives first. */
#ifndef HP_PLAN_SAMPLE_MATH_H
#define HP_PLAN_SAMPLE_MATH_H

#include <math.h>

#include "core/fp16.h"
#include "plan/plan.h"

HP_INLINE vf vf_abs(vf a)
{
    return vf_from_bits(vi_from_bits(a) & INT32_MAX);
}

HP_INLINE vi vi_select(vm mask, vi yes, vi no)
{
    return vi_from_bits(vf_select(mask, vf_from_bits(yes), vf_from_bits(no)));
}

/* Keeps NaN. */
HP_INLINE vf vf_clamp(vf x, float low, float high)
{
    return vf_min(vf_set(high), vf_max(vf_set(low), x));
}

/* The bits of value / range, for a range of 1, 255 or 65535 and an integer up to it. Multiplying
 * by the reciprocal in two parts rounds as the division does, in a fraction of its time. */
HP_INLINE vf hp_dequantize(vi value, float range)
{
    float head = 1.0f / range;
    float tail = (float)(1.0 / (double)range - (double)head);
    vf x = vf_from_int(value);
    return vf_fma(x, vf_set(head), x * vf_set(tail));
}

/* x * range, clamped to [0, largest] and rounded to nearest even; NaN gives 0. */
HP_INLINE vi hp_quantize(vf x, float range, float largest)
{
    return vi_round(vf_min(vf_max(x * vf_set(range), vf_set(0)), vf_set(largest)));
}

/* Where a finite value would round to an infinite half. */
HP_INLINE vm hp_overflows_half(vf x)
{
    vf magnitude = vf_abs(x);
    vf last_finite = vf_set(hp_float_from_bits(hp_float_bits(HP_HALF_OVERFLOW) - 1));
    return vm_and(vf_less(last_finite, magnitude), vf_less(magnitude, vf_set(INFINITY)));
}

/* A bfloat16 is the upper half of a float. */
HP_INLINE vf hp_bfloat_widen(vi bits)
{
    return vf_from_bits((vi)((vu)bits << 16));
}

/* Rounds to nearest, ties to even. NaN is made quiet, or it might lose all of its fraction. */
HP_INLINE vi hp_bfloat_round(vf x)
{
    vu bits = (vu)vi_from_bits(x), upper = bits >> 16;
    return vi_select(vf_equal(x, x), (vi)((bits + 0x7fffu + (upper & 1u)) >> 16),
                     (vi)(upper | 0x40u));
}

/* Where a finite value would round to an infinite bfloat16. */
HP_INLINE vm hp_overflows_bfloat(vf x)
{
    vf magnitude = vf_abs(x), last_finite = vf_set(hp_float_from_bits(0x7f7f7fff));
    return vm_and(vf_less(last_finite, magnitude), vf_less(magnitude, vf_set(INFINITY)));
}

/* Where a conversion that `counts_clamped` counts a sample. */
HP_INLINE vm hp_is_clamped(const hp_convert_plan *plan, vf x)
{
    return vm_or(vf_less(x, vf_set(plan->low)), vf_less(vf_set(plan->high), x));
}

HP_INLINE vi hp_exact_term(hp_exact_rule rule, vi sample, vi weight)
{
    return rule == HP_EXACT_OPENCV_SECOND ? (sample * weight) >> 16 : sample * weight;
}

/* Pillow's level for a sum, before it is clamped. */
HP_INLINE vi hp_pillow_round(vi sum)
{
    return (vi)((vu)sum + (1u << (HP_PILLOW_BITS - 1))) >> (int)HP_PILLOW_BITS;
}

HP_INLINE vi hp_exact_finish(hp_exact_rule rule, vi sum)
{
    if (rule == HP_EXACT_OPENCV_FIRST)
        return sum >> 4;
    if (rule == HP_EXACT_OPENCV_SECOND)
        return (sum + 2) >> 2;
    return vi_clamp(hp_pillow_round(sum), 0, 255);
}

#endif
