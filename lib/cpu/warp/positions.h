/* Where each pixel of a warp's strip samples the input. The entry point is split_strip, which takes
 * the positions from the plan's field, matrix or lens, and splits each into whole pixels
 * (`strip->whole`) and a fraction (`patch->part`).
 *
 * The loops here and in tap_loads.h are short and call nothing, so that the processor overlaps
 * their iterations. */
#ifndef HP_CPU_WARP_POSITIONS_H
#define HP_CPU_WARP_POSITIONS_H

#include "cpu/warp/patch.h"

/* One group of a field, at any strides. Lanes past the output repeat its last column or row. */
HP_INLINE void gather_field(const hp_operand *field, int axes, const float *from, int64_t width,
                            int64_t height, vf value[3])
{
    const int64_t *stride = field->stride;
    int32_t at[LANES];
    vi_store(at,
             vi_clamp(group_columns(), 0, (int32_t)width - 1) * (int32_t)stride[HP_AXIS_W] +
                 vi_clamp(group_rows(), 0, (int32_t)height - 1) * (int32_t)stride[HP_AXIS_H],
             false);
    HP_UNROLL
    for (int axis = 0; axis < axes; axis++) {
        vi word[4];
        vi_gather((const uint8_t *)(from + axis * stride[HP_AXIS_C]), at, 4, 4, word);
        value[axis] = vf_from_bits(word[0]);
    }
}

HP_OUTLINE void split_far_pixels(const hp_warp_plan *plan, const float *field, warp_patch *patch,
                                 warp_strip *strip)
{
    const int64_t *stride = plan->field.stride;
    for (int32_t i = 0; i < strip->lanes; i++) {
        int64_t x = hp_min(strip_column(i), patch->width - 1);
        int64_t y = hp_min(strip_row(i), strip->height - 1);
        for (int axis = 0; axis < plan->axes; axis++) {
            float value =
                field[x * stride[HP_AXIS_W] + y * stride[HP_AXIS_H] + axis * stride[HP_AXIS_C]];
            float own = plan->relative ? (float)(axis ? strip->y + y : patch->corner[0] + x)
                                       : plan->offset[axis];
            if (!(fabsf(fmaf(value, plan->scale[axis], own)) < HP_POSITION_NEAR))
                hp_position_far(value, plan->scale[axis], own, plan->relative, plan->taps == 1,
                                &strip->whole[axis][i], &patch->part[axis][strip->at + i]);
        }
    }
}

/* `step` is the field's stride along x if that is 1 or 2 and all groups are whole, else 0. */
HP_INLINE vm split_groups(const hp_warp_plan *plan, bool nearest, int axes, int step,
                          const float *field, warp_patch *patch, warp_strip *strip)
{
    const hp_operand layout = plan->field;
    const int64_t row_stride = layout.stride[HP_AXIS_H],
                  column_stride = step ? step : layout.stride[HP_AXIS_W];
    const int64_t width = patch->width, first = strip->at;
    const float scale[3] = {plan->scale[0], plan->scale[1], plan->scale[2]};
    vf offset[3] = {vf_set(plan->offset[0]), vf_set(plan->offset[1]), vf_set(plan->offset[2])};
    const vf advance = vf_set(plan->relative ? GROUP_WIDTH : 0);
    if (plan->relative) {
        offset[0] = vf_from_int(group_columns() + (int32_t)patch->corner[0]);
        offset[1] = vf_from_int(group_rows() + (int32_t)strip->y);
    }
    vm done = vi_less(vi_set(0), vi_set(1));
    for (int64_t x = 0; x < width; x += GROUP_WIDTH, offset[0] += advance) {
        const float *from = field + x * column_stride;
        vf value[3];
        HP_UNROLL
        for (int axis = 0; axis < axes; axis++) {
            /* The next patch's field is prefetched a line at a time, going round the rows. */
            int64_t row = (x / GROUP_WIDTH * axes + axis) % GROUP_HEIGHT;
            int64_t plane = step == 2 ? 0 : axis * layout.stride[HP_AXIS_C];
            if (step != 2 || GROUP_HEIGHT > 1 || axis == 0)
                prefetch(from, (PATCH_WIDTH * column_stride + row * row_stride + plane) * 4);
            if (step == 1)
                value[axis] = vf_load_group(from + plane, row_stride);
        }
        if (step == 2)
            vf_load_group_pairs(from, row_stride, &value[0], &value[1]);
        else if (step == 0)
            gather_field(&layout, axes, from, width - x, strip->height, value);
        HP_UNROLL
        for (int axis = 0; axis < axes; axis++) {
            vi whole;
            vf part;
            done = vm_and(done, hp_position_near(value[axis], scale[axis], offset[axis], nearest,
                                                 &whole, &part));
            vi_store(&strip->whole[axis][x * GROUP_HEIGHT], whole, false);
            vf_store(&patch->part[axis][first + x * GROUP_HEIGHT], part);
        }
    }
    return done;
}

/* The field's values for row `y` of the output, from the left edge of `patch` on. */
HP_INLINE const float *field_at(const hp_warp_plan *plan, int64_t item, const warp_patch *patch,
                                int64_t y)
{
    const int64_t *stride = plan->field.stride;
    return plan->field.data + item * stride[HP_AXIS_N] + patch->corner[0] * stride[HP_AXIS_W] +
           y * stride[HP_AXIS_H] + patch->corner[2] * stride[HP_AXIS_D];
}

HP_INLINE void split_field(const hp_warp_plan *plan, bool nearest, int axes, int64_t item,
                           warp_patch *patch, warp_strip *strip)
{
    const int64_t *stride = plan->field.stride;
    const float *field = field_at(plan, item, patch, strip->y);
    bool whole = axes == 2 && patch->width * strip->height == strip->lanes;
    vm done = whole && stride[HP_AXIS_W] == 2
                  ? split_groups(plan, nearest, axes, 2, field, patch, strip)
              : whole && stride[HP_AXIS_W] == 1
                  ? split_groups(plan, nearest, axes, 1, field, patch, strip)
                  : split_groups(plan, nearest, axes, 0, field, patch, strip);
    if (vm_bits(done) != ALL_LANES)
        split_far_pixels(plan, field, patch, strip);
}

/* A plain loop over doubles, which compilers vectorise. */
HP_INLINE void split_mapped(const hp_warp_plan *restrict plan, bool nearest, bool projective,
                            warp_patch *restrict patch, warp_strip *restrict strip)
{
    const int32_t left = (int32_t)patch->corner[0], top = (int32_t)strip->y;
    const int32_t count = (int32_t)strip->lanes;
    for (int axis = 0; axis < 2; axis++) {
        float *parts = patch->part[axis] + strip->at;
        HP_INDEPENDENT
        for (int32_t i = 0; i < count; i++) {
            double x = left + strip_column(i), y = top + strip_row(i);
            double position = hp_position_mapped(plan->matrix, axis, x, y);
            if (projective)
                position /= hp_position_mapped(plan->matrix, 2, x, y);
            hp_position_split(position, nearest, &strip->whole[axis][i], &parts[i]);
        }
    }
}

/* Out of line, since it is long and the same for every variant of the kernel. */
HP_OUTLINE void split_distorted(const hp_lens *restrict lens, bool nearest,
                                warp_patch *restrict patch, warp_strip *restrict strip)
{
    const int32_t left = (int32_t)patch->corner[0], top = (int32_t)strip->y;
    const int32_t count = (int32_t)strip->lanes;
    float *across = patch->part[0] + strip->at, *down = patch->part[1] + strip->at;
    HP_INDEPENDENT
    for (int32_t i = 0; i < count; i++) {
        double x = left + strip_column(i), y = top + strip_row(i);
        double to_x = hp_position_distorted(lens, 0, x, y),
               to_y = hp_position_distorted(lens, 1, x, y);
        hp_position_split(to_x, nearest, &strip->whole[0][i], &across[i]);
        hp_position_split(to_y, nearest, &strip->whole[1][i], &down[i]);
    }
}

HP_INLINE void split_strip(const hp_warp_plan *plan, bool nearest, int axes, int64_t item,
                           warp_patch *patch, warp_strip *strip)
{
    if (axes == 3 || plan->field.data)
        split_field(plan, nearest, axes, item, patch, strip);
    else if (plan->has_lens)
        split_distorted(&plan->lens, nearest, patch, strip);
    else if (plan->projective)
        split_mapped(plan, nearest, true, patch, strip);
    else
        split_mapped(plan, nearest, false, patch, strip);
}

#endif
