/* Sample-by-sample arithmetic, for one lane or many. Include the primitives first. */
#ifndef HP_PLAN_POINT_MATH_H
#define HP_PLAN_POINT_MATH_H

#include "plan/sample_math.h"

/* The third or fifth root of a positive number, by Newton's method: powf() differs between
 * libraries and devices. Dividing the exponent gives a start within 7%, and four steps finish. */
HP_INLINE vf hp_root(vf x, int degree)
{
    vf share = vf_set(1.0f / (float)degree);
    vi one = vi_from_bits(vf_set(1));
    vf root =
        vf_from_bits(vi_round(vf_from_int((vi_from_bits(x) & INT32_MAX) - one) * share) + one);
    for (int step = 0; step < 4; step++) {
        vf square = root * root;
        vf quotient = x / (degree == 3 ? square : square * square);
        root = vf_fma(quotient - root, share, root);
    }
    return root;
}

/* Both curves are straight below their knee, negative values included, and go on past 1. */
HP_INLINE vf hp_srgb_to_linear(vf x)
{
    vf base = (x + vf_set(0.055f)) / vf_set(1.055f);
    vf fifth = hp_root(vf_clamp(base, 0.01f, 1e30f), 5);
    vf power = base * fifth; /* base^1.2 */
    return vf_select(vf_less(vf_set(0.04045f), x), power * power, x / vf_set(12.92f));
}

HP_INLINE vf hp_linear_to_srgb(vf x)
{
    vf third = hp_root(vf_clamp(x, 0.001f, 3e38f), 3);
    vf power = third * vf_sqrt(vf_sqrt(third)); /* x^(5/12) */
    vf curve = vf_fma(power - vf_set(1), vf_set(1.055f), vf_set(1));
    vm on_curve = vm_and(vf_less(vf_set(0.0031308f), x), vf_less(x, vf_set(INFINITY)));
    return vf_select(on_curve, curve, x * vf_set(12.92f));
}

HP_INLINE vf hp_one_if(vm mask)
{
    return vf_select(mask, vf_set(1), vf_set(0));
}

HP_INLINE vf hp_mask(vf x, vf other, float is_weight, float ignored, float largest)
{
    vm huge = vm_or(vf_less(vf_set(largest), vf_abs(x)), vf_less(vf_set(largest), vf_abs(other)));
    vf kept = vf_select(huge, vf_set(0), is_weight != 0 ? vf_set(1) : x);
    return ignored == ignored ? vf_select(vf_equal(x, vf_set(ignored)), vf_set(0), kept)
                              : vf_select(vf_equal(x, x), kept, vf_set(0));
}

/* `x` is the sample and `y` its operand; the rest is as in hp_point_plan. */
HP_INLINE vf hp_point(hp_point_op op, vf x, vf y, float per_channel, float low, float high)
{
    switch (op) {
    case HP_POINT_ADD:
        return x + y;
    case HP_POINT_SUBTRACT:
        return x - y;
    case HP_POINT_MULTIPLY:
    case HP_POINT_PREMULTIPLY:
        return x * y;
    case HP_POINT_DIVIDE:
        return x / y;
    case HP_POINT_MINIMUM:
        return vf_select(vf_equal(x, x), vf_min(x, y), x);
    case HP_POINT_MAXIMUM:
        return vf_select(vf_equal(x, x), vf_max(x, y), x);
    case HP_POINT_LESS:
        return hp_one_if(vf_less(x, y));
    case HP_POINT_GREATER:
        return hp_one_if(vf_less(y, x));
    case HP_POINT_EQUAL:
        return hp_one_if(vf_equal(x, y));
    case HP_POINT_NORMALIZE:
        return vf_clamp((x - y) / vf_set(per_channel), low, high);
    case HP_POINT_UNPREMULTIPLY:
        return vf_select(vf_less(vf_set(0), y), x / y, vf_set(0));
    case HP_POINT_FLATTEN: {
        vf cover = vf_clamp(y / vf_set(high), 0, 1);
        return vf_fma(x, cover, (vf_set(1) - cover) * vf_set(per_channel));
    }
    case HP_POINT_TO_LINEAR:
        return per_channel != 0 ? hp_srgb_to_linear(x) : x;
    case HP_POINT_TO_SRGB:
        return per_channel != 0 ? hp_linear_to_srgb(x) : x;
    case HP_POINT_MASK:
        return hp_mask(x, y, per_channel, low, high);
    case HP_POINT_UNMASK:
        return vf_select(vf_less(y, vf_set(HP_LEAST_WEIGHT)), vf_set(low),
                         x / y * vf_set(per_channel));
    }
    return x;
}

#endif
