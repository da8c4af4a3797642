/* A quicker way to prepare the strips of a 2-D linear warp through a field. Most strips are
 * *plain*: as wide as a patch, with every tap inside the input. One short loop prepares a strip as
 * if it were plain, and only then finds out whether it is. The entry point is take_shortcut. */
#ifndef HP_CPU_WARP_SHORTCUT_H
#define HP_CPU_WARP_SHORTCUT_H

#include "cpu/warp/footprint.h"
#include "cpu/warp/positions.h"

/* Adding this to a whole number of under 2^22 in magnitude adds that number to its bits. Any other
 * float, NaN included, moves the bits further than that. */
#define WHOLE_BIAS 0x1.8p23f
enum { SHORTCUT_REACH = 1 << 21 }; /* positions further away are left to split_strip */

HP_INLINE bool none_negative(vi values)
{
    return !vm_bits(vi_less(values, vi_set(0)));
}

/* Vectors that hold windows prepare their groups in another way. */
HP_INLINE bool has_shortcut(const warp_source *source, int taps, int axes, const warp_patch *patch)
{
    if (HAS_WINDOWS)
        return false;
    const hp_operand *field = &source->plan->field;
    return taps == 2 && axes == 2 && patch->width == PATCH_WIDTH && field->data && !source->huge &&
           (field->stride[HP_AXIS_W] == 1 || field->stride[HP_AXIS_W] == 2);
}

/* What hp_position_near gives, in half of the instructions, unless `part` comes out negative: fp32
 * has then rounded the position up to a whole pixel. Returns the whole pixels. */
HP_INLINE vu split_quickly(vf field, vf scale, vf offset, vf *part)
{
    const vf below = vf_floor(vf_fma(field, scale, offset));
    *part = vf_fma(field, scale, offset - below);
    return (vu)vi_from_bits(below + vf_set(WHOLE_BIAS)) - hp_float_bits(WHOLE_BIAS);
}

HP_INLINE bool within_reach(const warp_strip *strip)
{
    vu bits = (vu)vi_set(0);
    for (int axis = 0; axis < 2; axis++)
        for (int x = 0; x < PATCH_WIDTH; x += LANES)
            bits |= (vu)vi_load(&strip->whole[axis][x]) + (uint32_t)SHORTCUT_REACH;
    return none_negative(-(vi)(bits / (uint32_t)(2 * SHORTCUT_REACH)));
}

/* `step` is the field's stride along x. */
HP_INLINE bool take_shortcut_at(int step, const warp_source *source, const float *field,
                                int64_t *first_row, warp_patch *patch, warp_strip *strip,
                                warp_footprint *footprint)
{
    const hp_warp_plan *plan = source->plan;
    const int64_t row_stride = plan->field.stride[HP_AXIS_H], plane = plan->field.stride[HP_AXIS_C];
    const vf scale[2] = {vf_set(plan->scale[0]), vf_set(plan->scale[1])};
    const uint32_t last[2] = {source->room[0] - 1, source->room[1] - 1}, stride = source->stride[1];
    const vf across = vf_set(plan->relative ? LANES : 0), down = vf_set(plan->relative);
    vf left = vf_set(plan->offset[0]), top = vf_set(plan->offset[1]);
    if (plan->relative) {
        left = vf_from_int(vi_lanes() + (int32_t)patch->corner[0]);
        top = vf_set((float)(patch->corner[1] + *first_row));
    }
    for (int64_t row = *first_row; row < patch->height; *first_row = ++row, top += down) {
        const float *from = field + row * row_stride;
        vf offset[2] = {left, top};
        vu parts = (vu)vi_set(0), margins = parts; /* only their signs count */
        for (int64_t x = 0; x < PATCH_WIDTH; x += LANES, offset[0] += across) {
            const int64_t at = row * PATCH_WIDTH + x;
            vf value[2], part;
            vu whole[2];
            prefetch(from, (x + PATCH_WIDTH) * step * 4);
            if (step == 2) {
                vf_load_group_pairs(from + 2 * x, row_stride, &value[0], &value[1]);
            } else {
                prefetch(from, (plane + x + PATCH_WIDTH) * 4);
                value[0] = vf_load(from + x);
                value[1] = vf_load(from + plane + x);
            }
            HP_UNROLL
            for (int axis = 0; axis < 2; axis++) {
                whole[axis] = split_quickly(value[axis], scale[axis], offset[axis], &part);
                vf_store(&patch->part[axis][at], part);
                vi_store(&strip->whole[axis][x], (vi)whole[axis], false);
                parts |= (vu)vi_from_bits(part);
                margins |= whole[axis] | (last[axis] - whole[axis]);
            }
            vi_store(&patch->offset[at], (vi)(whole[0] + whole[1] * stride), false);
        }
        if (!none_negative((vi)(parts | margins)))
            return none_negative((vi)parts) && within_reach(strip);
        patch->plain[row] = true;
        memset(&patch->kind[row * (PATCH_WIDTH / LANES)], GROUP_INSIDE, PATCH_WIDTH / LANES);
        if (outlines_footprint(patch, row))
            footprint_add(footprint, source, strip);
    }
    return true;
}

/* Prepares the strips from `*row` on while they are plain, and moves `*row` past them. Returns
 * whether it has also done the work of split_strip for the strip that stopped it, if one did. */
HP_OUTLINE bool take_shortcut(const warp_source *source, int64_t item, int64_t *row,
                              warp_patch *patch, warp_strip *strip, warp_footprint *footprint)
{
    const float *field = field_at(source->plan, item, patch, patch->corner[1]);
    if (source->plan->field.stride[HP_AXIS_W] == 2)
        return take_shortcut_at(2, source, field, row, patch, strip, footprint);
    return take_shortcut_at(1, source, field, row, patch, strip, footprint);
}

#endif
