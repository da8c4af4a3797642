/* A warp's positions and weights, for one lane or many. Include the primitives first.
 *
 * A position on an axis is a whole pixel and a part in [0, 1]; for a nearest warp, the whole is
 * the pixel chosen. Its taps start at whole - hp_warp_reach(taps) and go through hp_border_index.
 * They are summed with hp_warp_add along x, those sums along y, and those along z. A pixel is the
 * constant itself, with no arithmetic, if it is invalid or hp_warp_misses on any axis. */
#ifndef HP_PLAN_WARP_MATH_H
#define HP_PLAN_WARP_MATH_H

#include "plan/sample_math.h"

#define HP_POSITION_NEAR 0x1p22f /* up to here fp32 splits a position exactly */
#define HP_POSITION_LIMIT 1e9
#define HP_POSITION_INVALID (-0x7f000000) /* as a whole pixel; its taps still fit an int32_t */

/* Splits field * scale + offset. Rounding that sum to fp32 would lose up to a quarter pixel, so it
 * gives only the whole; the part comes from a second FMA with the whole moved into the addend.
 * Returns the lanes that it could do; the others are left to hp_position_far. */
HP_INLINE vm hp_position_near(vf field, float scale, vf offset, bool nearest, vi *whole, vf *part)
{
    vf rough = vf_fma(field, vf_set(scale), offset);
    vm done = vf_less(vf_abs(rough), vf_set(HP_POSITION_NEAR));
    vf below = vf_floor(vf_max(vf_min(rough, vf_set(HP_POSITION_NEAR)), vf_set(-HP_POSITION_NEAR)));
    if (nearest) {
        /* What float64 loses in (field + 1) is a tie to PyTorch, and so it is here. */
        vf tie = vf_set(scale * 0x1p-53f);
        vf past_middle = vf_fma(field, vf_set(scale), offset - below - vf_set(0.5f));
        vi pixel = vi_round(below);
        vi up = vi_select(vf_less(tie, past_middle), vi_set(1), pixel & 1);
        *whole = pixel + vi_select(vf_less(past_middle, -tie), vi_set(0), up);
        *part = vf_set(0);
    } else {
        vf rest = vf_fma(field, vf_set(scale), offset - below);
        vf borrow = vf_select(vf_less(rest, vf_set(0)), vf_set(1), vf_set(0));
        *whole = vi_round(below - borrow);
        *part = rest + borrow;
    }
    return done;
}

/* Splits a position held in double. Free of branches, so that loops over it vectorise. */
HP_INLINE void hp_position_split(double position, bool nearest, int32_t *whole, float *part)
{
    double valid = fabs(position) <= HP_POSITION_LIMIT ? position : HP_POSITION_INVALID;
    double pixel = nearest ? rint(valid) : floor(valid);
    *whole = (int32_t)pixel;
    *part = (float)(valid - pixel);
}

/* One lane that hp_position_near left. An offset past the limit is how .flo marks unknown flow. */
HP_INLINE void hp_position_far(float field, float scale, float offset, bool relative, bool nearest,
                               int32_t *whole, float *part)
{
    bool unknown = relative && fabs((double)field) > HP_POSITION_LIMIT;
    double position = unknown ? (double)field : fma((double)field, (double)scale, (double)offset);
    hp_position_split(position, nearest, whole, part);
}

/* Row `axis` of a plan's matrix times (x, y, 1). */
HP_INLINE double hp_position_mapped(const double matrix[3][3], int axis, double x, double y)
{
    return fma(matrix[axis][0], x, fma(matrix[axis][1], y, matrix[axis][2]));
}

/* Where the lens takes the pixel at x, y, along `axis`. */
HP_INLINE double hp_position_distorted(const hp_lens *lens, int axis, double x, double y)
{
    double u = (x - lens->centre[0]) / lens->focal[0], v = (y - lens->centre[1]) / lens->focal[1];
    double square = u * u + v * v, own = axis ? v : u;
    double radial =
        ((lens->radial[2] * square + lens->radial[1]) * square + lens->radial[0]) * square;
    double tangential =
        2 * u * v * lens->tangential[axis] + (square + 2 * own * own) * lens->tangential[1 - axis];
    /* As an offset, so that a lens without distortion changes nothing. */
    return (axis ? y : x) + lens->focal[axis] * (own * radial + tangential);
}

HP_INLINE int hp_warp_reach(int taps)
{
    return taps == 4;
}

/* Where every tap from `first` on is outside a side of `size`. Matters to a constant border. */
HP_INLINE vm hp_warp_misses(vi first, int taps, int32_t size)
{
    return vm_or(vi_less(first, vi_set(1 - taps)), vi_less(vi_set(size - 1), first));
}

/* The cubic is Keys's with a = -0.75, factored so that a part of 0 gives exactly 0, 1, 0, 0. */
HP_INLINE void hp_warp_weights(int taps, vf part, vf weight[4])
{
    vf one = vf_set(1), t = part, u = one - part;
    if (taps == 1) {
        weight[0] = one;
    } else if (taps == 2) {
        weight[0] = u;
        weight[1] = t;
    } else {
        vf lobe = vf_set(-0.75f) * t * u;
        weight[0] = lobe * u;
        weight[1] = vf_fma(vf_fma(vf_set(1.25f), t, vf_set(-2.25f)), t * t, one);
        weight[2] = vf_fma(vf_fma(vf_set(1.25f), u, vf_set(-2.25f)), u * u, one);
        weight[3] = lobe * t;
    }
}

/* Adds tap number `tap` to the sum of those before it. */
HP_INLINE vf hp_warp_add(int tap, vf sum, vf weight, vf sample)
{
    return tap == 0 ? weight * sample : vf_fma(weight, sample, sum);
}

#endif
