/* The steps that only move samples, a sample at a time. */
#include "reference.h"

ref_tensor ref_pad(test_case *test, hp_pad_options options, ref_tensor in)
{
    hp_shape shape = in.shape;
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_D; axis++) {
        int64_t *side = hp_shape_axis(&shape, axis), extra = 0;
        if (options.rule != HP_PAD_AMOUNTS && axis != HP_AXIS_D) {
            while ((*side + extra) % options.size[axis])
                extra++;
            options.before[axis] = options.top_left ? 0 : extra / 2;
            options.after[axis] = extra - options.before[axis];
        }
        *side += options.before[axis] + options.after[axis];
    }
    ref_tensor out = ref_make(&test->pool, shape);
    bool wraps = options.border == HP_BORDER_CIRCULAR;
    FOR_EACH_PLACE (at, shape) {
        test_place from = at;
        for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_D; axis++) {
            int64_t first = wraps ? hp_max(-options.before[axis], 0) : 0;
            int64_t end =
                *hp_shape_axis(&in.shape, axis) + (wraps ? hp_min(options.after[axis], 0) : 0);
            int64_t *index = ref_coordinate(&from, axis);
            *index = first +
                     ref_border(options.border, *index - options.before[axis] - first, end - first);
        }
        bool outside = from.x < 0 || from.y < 0 || from.z < 0;
        ref_at(&out, at)->value =
            outside ? ref_per_channel(options.value, at.c, 0) : ref_at(&in, from)->value;
    }
    return out;
}

static int64_t half_to_even(int64_t twice)
{
    return twice / 2 + (twice % 4 == 3);
}

ref_tensor ref_crop(test_case *test, const hp_crop_options *options, ref_tensor in)
{
    hp_pad_options amounts = {0};
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++) {
        int64_t spare = *hp_shape_axis(&in.shape, axis) - options->size[axis];
        amounts.before[axis] = -(options->placed ? options->at[axis] : half_to_even(spare));
        amounts.after[axis] = -spare - amounts.before[axis];
    }
    return ref_pad(test, amounts, in);
}

ref_tensor ref_flip(test_case *test, const hp_flip_options *options, ref_tensor in)
{
    ref_tensor out = ref_make(&test->pool, in.shape);
    hp_axis axis = options->vertical ? HP_AXIS_H : HP_AXIS_W;
    FOR_EACH_PLACE (at, in.shape) {
        test_place to = at;
        *ref_coordinate(&to, axis) =
            *hp_shape_axis(&in.shape, axis) - 1 - *ref_coordinate(&at, axis);
        *ref_at(&out, to) = *ref_at(&in, at);
    }
    return out;
}

ref_tensor ref_patchify(test_case *test, const hp_patches_plan *plan, ref_tensor in)
{
    int64_t p = plan->size, m = plan->merge, down = in.shape.h / p, across = in.shape.w / p;
    hp_shape shape = {in.shape.n, 1, 1, down * across, in.shape.c * plan->repeat * p * p};
    ref_tensor out = ref_make(&test->pool, shape);
    FOR_EACH_PLACE (at, in.shape) {
        int64_t i = at.y / p, j = at.x / p;
        int64_t row = ((i / m * (across / m) + j / m) * m + i % m) * m + j % m;
        for (int64_t t = 0; t < plan->repeat; t++) {
            int64_t layer = at.c * plan->repeat + t, pixel = at.y % p * p + at.x % p;
            int64_t column = plan->channels_last ? pixel * in.shape.c * plan->repeat + layer
                                                 : layer * p * p + pixel;
            *ref_at(&out, (test_place){at.n, 0, 0, row, column}) = *ref_at(&in, at);
        }
    }
    return out;
}

ref_tensor ref_orient(test_case *test, int orientation, ref_tensor in)
{
    /* EXIF names the sides of the upright picture where the stored row 0 and column 0 belong. */
    static const char *const sides[] = {"", "TL", "TR", "BR", "BL", "LT", "RT", "RB", "LB"};
    hp_shape shape = in.shape;
    if (orientation >= 5)
        shape.w = in.shape.h, shape.h = in.shape.w;
    ref_tensor out = ref_make(&test->pool, shape);
    FOR_EACH_PLACE (at, shape) {
        test_place from = at;
        for (int i = 0; i < 2; i++) {
            char side = sides[orientation][i];
            *(i == 0 ? &from.y : &from.x) = side == 'T'   ? at.y
                                            : side == 'B' ? shape.h - 1 - at.y
                                            : side == 'L' ? at.x
                                                          : shape.w - 1 - at.x;
        }
        *ref_at(&out, at) = *ref_at(&in, from);
    }
    return out;
}
