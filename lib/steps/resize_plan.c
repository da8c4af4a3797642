/* Plans the resize step: its filters and the order of its passes. */
#include "steps/resize.h"

#include <math.h>

#include "plan/blending.h"
#include "plan/fields.h"
#include "plan/remap.h"
#include "plan/taps.h"
#include "steps/crop.h"

bool hp_resize_takes_reduced(const hp_step *step)
{
    const hp_resize_options *resize = step->options;
    return step->plan == hp_resize_plan_step && resize->antialias && !resize->linear &&
           !resize->field.ignores && !resize->field.vectors &&
           resize->mode > HP_RESIZE_NEAREST_EXACT && resize->arithmetic != HP_LIKE_OPENCV;
}

/* The chain's shape as it would be had no decoder shrunk it. */
static hp_shape full_shape(const hp_chain *chain)
{
    hp_shape shape = chain->tensor.shape;
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++)
        if (chain->reduced[axis].factor)
            *hp_shape_axis(&shape, axis) = chain->reduced[axis].side;
    return shape;
}

static hp_sampling sampling_of(const hp_chain *chain, const hp_resize_options *resize, hp_shape out,
                               hp_axis axis)
{
    hp_shape in = full_shape(chain);
    hp_sampling sampling = {
        .in = *hp_shape_axis(&in, axis),
        .out = *hp_shape_axis(&out, axis),
        .filter = resize->mode == HP_RESIZE_BICUBIC   ? HP_FILTER_CUBIC
                  : resize->mode == HP_RESIZE_LANCZOS ? HP_FILTER_LANCZOS
                  : resize->mode == HP_RESIZE_AREA    ? HP_FILTER_AREA
                                                      : HP_FILTER_LINEAR,
        .antialias = resize->antialias,
        .align_corners = resize->align_corners,
        .fp32_positions = resize->fp32_positions,
        .reduced = axis <= HP_AXIS_H ? chain->reduced[axis] : (hp_reduction){0},
    };
    bool by_factor = resize->rule == HP_SIZE_SCALE && !resize->recompute_scale &&
                     !resize->multiple && resize->arithmetic == HP_LIKE_PYTORCH;
    sampling.step = by_factor ? fmin(1 / hp_resize_factor(resize, axis), 1e15)
                              : (double)sampling.in / (double)sampling.out;
    return sampling;
}

/* Returns how much the axis is stretched. */
static double record_move(hp_chain *chain, const hp_sampling *sampling, hp_axis axis)
{
    double in = (double)sampling->in, out = (double)sampling->out;
    if (sampling->in == sampling->out)
        return 1;
    bool corners = sampling->align_corners && sampling->in > 1;
    /* The reciprocal of a quotient would be rounded twice. */
    double scale = corners                      ? (out - 1) / (in - 1)
                   : sampling->step == in / out ? out / in
                                                : 1 / sampling->step;
    if (axis != HP_AXIS_D)
        hp_chain_move(chain, axis, scale, corners ? (1 - scale) / 2 : 0);
    else if (scale > 0)
        chain->description.spacing.z /= scale;
    return scale;
}

/* In fp32 on purpose: its rounding decides PyTorch's ties. */
static void nearest_like_pytorch(const hp_sampling *sampling, float centre, int32_t *index)
{
    float step = (float)sampling->step;
    for (int64_t i = 0; i < sampling->out; i++)
        index[i] = (int32_t)hp_min((int64_t)(((float)i + centre) * step), sampling->in - 1);
}

/* PyTorch's kernel for all but small results rounds twice more. That can move the tie between the
 * first two inputs, on a side that grows over 20 times. */
static void nearest_like_pytorch_large(const hp_sampling *sampling, int32_t *index)
{
    for (int64_t i = 0; i < sampling->out; i++) {
        float position = fmaf((float)i + 0.5f, (float)sampling->step, -0.5f);
        index[i] = (int32_t)hp_min((int64_t)(position + 0.5f), sampling->in - 1);
    }
}

/* A running sum on purpose: its rounding decides Pillow's ties. */
static void nearest_like_pillow(const hp_sampling *sampling, int32_t *index)
{
    double position = sampling->step / 2;
    for (int64_t i = 0; i < sampling->out; i++) {
        index[i] = (int32_t)hp_min((int64_t)position, sampling->in - 1);
        position += sampling->step;
    }
}

static bool plan_nearest(hp_chain *chain, const hp_resize_options *resize, hp_shape out,
                         hp_error *error)
{
    hp_sampling axes[] = {sampling_of(chain, resize, out, HP_AXIS_W),
                          sampling_of(chain, resize, out, HP_AXIS_H),
                          sampling_of(chain, resize, out, HP_AXIS_D)};
    hp_remap_plan *remap = hp_remap_append(chain, out, NULL, error);
    if (!remap)
        return false;
    enum { SMALL_SUM_OF_SIDES = 128 };
    float centre = resize->mode == HP_RESIZE_NEAREST_EXACT ? 0.5f : 0;
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_D; axis++) {
        if (axes[axis].in == axes[axis].out)
            continue;
        if (resize->arithmetic == HP_LIKE_PILLOW)
            nearest_like_pillow(&axes[axis], remap->index[axis]);
        else if (resize->arithmetic == HP_LIKE_TORCHVISION && out.w + out.h > SMALL_SUM_OF_SIDES)
            nearest_like_pytorch_large(&axes[axis], remap->index[axis]);
        else
            nearest_like_pytorch(&axes[axis], centre, remap->index[axis]);
    }
    return true;
}

static bool plan_depth(hp_chain *chain, const hp_sampling *sampling, hp_type type, hp_error *error)
{
    hp_shape shape = chain->tensor.shape;
    shape.d = sampling->out;
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_MIX, shape, type, error);
    if (!plan)
        return false;
    plan->mix.axis = HP_AXIS_D;
    return hp_taps_make(&plan->mix.taps, sampling, chain->arena, error);
}

static bool plan_passes(hp_chain *chain, const hp_sampling *x, const hp_sampling *y, hp_type type,
                        hp_error *error)
{
    hp_shape shape = chain->tensor.shape;
    shape.w = x->out;
    shape.h = y->out;
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_RESIZE, shape, type, error);
    if (!plan)
        return false;
    /* The horizontal pass costs more per sample, so it goes where there are fewer rows. */
    plan->resize.vertical_first = y->out <= y->in;
    return hp_taps_make(&plan->resize.x, x, chain->arena, error) &&
           hp_taps_make(&plan->resize.y, y, chain->arena, error);
}

/* A back end runs both passes a piece of the output at a time. Where the second pass grows a lot,
 * many pieces read the same few results of the first, and each would work them out again: a column
 * turned into a row would take quadratic time. A plan for each pass gives the same bits. */
static bool plan_planes(hp_chain *chain, const hp_sampling *x, const hp_sampling *y, hp_type type,
                        hp_error *error)
{
    enum { STRONG_GROWTH = 16 };
    bool wide = y->out < y->in && x->out > STRONG_GROWTH * x->in;
    bool tall = x->out < x->in && y->out > STRONG_GROWTH * y->in;
    if (!wide && !tall)
        return plan_passes(chain, x, y, type, error);
    hp_shape in = chain->tensor.shape;
    hp_sampling same_x = {.in = wide ? in.w : x->out, .out = wide ? in.w : x->out};
    hp_sampling same_y = {.in = wide ? y->out : in.h, .out = wide ? y->out : in.h};
    return plan_passes(chain, wide ? &same_x : x, wide ? y : &same_y, HP_F32, error) &&
           plan_passes(chain, wide ? x : &same_x, wide ? &same_y : y, type, error);
}

static bool plan_filter(hp_chain *chain, const hp_resize_options *resize, hp_shape out,
                        hp_error *error)
{
    hp_shape in = chain->tensor.shape;
    hp_sampling x = sampling_of(chain, resize, out, HP_AXIS_W);
    hp_sampling y = sampling_of(chain, resize, out, HP_AXIS_H);
    hp_sampling z = sampling_of(chain, resize, out, HP_AXIS_D);
    bool planes = out.w != in.w || out.h != in.h;
    hp_blending blending;
    enum { LANCZOS_TAPS = 6 };
    bool overshoots = x.filter == HP_FILTER_CUBIC || x.filter == HP_FILTER_LANCZOS;
    bool counts = out.d == in.d && LANCZOS_TAPS * y.step + 4 <= HP_COUNTED_TAPS;
    if (!hp_blending_begin(chain, resize->linear, overshoots && !counts, &blending, error))
        return false;
    if (out.d < in.d && !plan_depth(chain, &z, planes ? HP_F32 : blending.type, error))
        return false;
    if (planes && !plan_planes(chain, &x, &y, out.d > in.d ? HP_F32 : blending.type, error))
        return false;
    if (out.d > in.d && !plan_depth(chain, &z, blending.type, error))
        return false;
    return hp_blending_end(chain, &blending, error);
}

/* `stretch` is that of each axis, by hp_axis. */
static bool plan_samples(hp_chain *chain, const hp_resize_options *resize, hp_shape out,
                         const double *stretch, hp_error *error)
{
    hp_shape in = chain->tensor.shape;
    double by_sides[] = {(double)out.w / (double)in.w, (double)out.h / (double)in.h};
    const double *scale = resize->field.vectors        ? by_sides
                          : chain->description.vectors ? stretch
                                                       : NULL;
    bool nearest = resize->mode <= HP_RESIZE_NEAREST_EXACT;
    const float *ignored = resize->field.ignores ? &resize->field.ignored : NULL;
    hp_field field;
    if (!hp_field_begin(chain, !nearest || scale, ignored, &field, error) ||
        (scale && !hp_chain_make_readable(chain, error)))
        return false;
    if (scale)
        chain->dtype = HP_F32; /* so that the result is rounded once, at the end */
    out.c = chain->tensor.shape.c;
    return (nearest ? plan_nearest : plan_filter)(chain, resize, out, error) &&
           hp_field_end(chain, &field, scale, error);
}

static bool plan_exact_pass(hp_chain *chain, const hp_resize_options *resize, hp_shape out,
                            hp_axis axis, hp_error *error)
{
    hp_shape shape = chain->tensor.shape;
    hp_sampling sampling = sampling_of(chain, resize, out, axis);
    hp_exact_rule rule = resize->arithmetic != HP_LIKE_OPENCV ? HP_EXACT_PILLOW
                         : axis == HP_AXIS_W                  ? HP_EXACT_OPENCV_FIRST
                                                              : HP_EXACT_OPENCV_SECOND;
    if (rule == HP_EXACT_PILLOW && sampling.in == sampling.out)
        return true;
    *hp_shape_axis(&shape, axis) = sampling.out;
    hp_type type = rule == HP_EXACT_OPENCV_FIRST ? HP_U16 : HP_U8;
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_EXACT, shape, type, error);
    if (!plan)
        return false;
    plan->exact = (hp_exact_plan){.axis = axis, .rule = rule};
    hp_taps *taps = &plan->exact.taps;
    if (resize->arithmetic == HP_LIKE_TORCHVISION)
        return hp_taps_make_torchvision(taps, &sampling, chain->arena, error);
    return rule == HP_EXACT_PILLOW
               ? hp_taps_make_pillow(taps, &sampling, chain->arena, error)
               : hp_taps_make_opencv(taps, sampling.in, sampling.out, axis, chain->arena, error);
}

static bool plan_exact(hp_chain *chain, const hp_resize_options *resize, hp_shape out,
                       hp_error *error)
{
    hp_shape in = chain->tensor.shape;
    if (chain->description.alpha)
        return hp_fail(error, "--exact takes no image with alpha; drop it with --channels rgb");
    bool converts = chain->tensor.type != HP_U8;
    if (!hp_chain_store(chain, HP_U8, false, error))
        return false;
    if (converts) {
        hp_convert_plan *convert = &chain->plans[chain->count - 1].convert;
        convert->for_exact = true;
        if (chain->any_range && !chain->labels) {
            hp_chain_count_outliers(&chain->plans[chain->count - 1]);
            convert->guards_range = true;
        }
    }
    if (out.w == in.w && out.h == in.h)
        return true;
    bool tall = resize->arithmetic == HP_LIKE_PILLOW && in.h > 100 * in.w && out.h < in.h;
    return plan_exact_pass(chain, resize, out, tall ? HP_AXIS_H : HP_AXIS_W, error) &&
           plan_exact_pass(chain, resize, out, tall ? HP_AXIS_W : HP_AXIS_H, error);
}

static bool check_field(const hp_chain *chain, const hp_resize_options *resize, hp_error *error)
{
    const hp_field_options *field = &resize->field;
    bool alpha = chain->description.alpha;
    if (field->vectors && chain->tensor.shape.c - alpha < 2)
        return hp_fail(error, "--vectors needs channels for x and y, but shape %s has only one%s",
                       hp_chain_shape_text(chain).text, alpha ? " besides alpha" : "");
    chain->warnings->hinted[HP_HINT_IGNORE_IN_LEVELS] |=
        field->ignores && hp_chain_looks_like_level(chain, field->ignored);
    if (resize->mode <= HP_RESIZE_NEAREST_EXACT)
        return true;
    bool exact = resize->arithmetic != HP_LIKE_PYTORCH;
    if (exact && chain->description.vectors)
        return hp_fail(error,
                       "--exact works on bytes, which cannot hold its vectors; leave that out");
    const char *unfit = exact                               ? "--exact"
                        : resize->linear                    ? "--linear"
                        : resize->mode == HP_RESIZE_BICUBIC ? "--mode bicubic"
                        : resize->mode == HP_RESIZE_LANCZOS ? "--mode lanczos"
                                                            : NULL;
    return !unfit || !hp_field_has_holes(chain) || hp_field_refuse(chain, unfit, error);
}

bool hp_resize_plan_step(hp_chain *chain, const void *options, hp_error *error)
{
    hp_resize_options chosen = *(const hp_resize_options *)options, *resize = &chosen;
    resize->linear &= !chain->description.colour.linear; /* there is no curve to undo */
    if (resize->default_mode && hp_field_has_holes(chain))
        resize->mode = HP_RESIZE_BILINEAR;
    const char *for_volumes = resize->mode == HP_RESIZE_TRILINEAR ? "--mode trilinear"
                              : resize->size[2]                   ? "a --size with a depth"
                              : resize->scales == 3               ? "a --scale with three factors"
                                                                  : NULL;
    if (for_volumes && chain->rank < 5)
        return hp_fail(error, "%s needs a volume (N, C, D, H, W), not shape %s%s", for_volumes,
                       hp_chain_shape_text(chain).text,
                       chain->rank == 3 ? "; for the pages of a TIFF, add --volume" : "");

    if (resize->arithmetic != HP_LIKE_PYTORCH && chain->rank == 5)
        return hp_fail(error, "--exact takes images, not a volume of shape %s",
                       hp_chain_shape_text(chain).text);
    if (!check_field(chain, resize, error))
        return false;

    hp_shape in = full_shape(chain), out = hp_resize_shape(resize, in);
    if (chain->rank < 5)
        out.d = 1;
    if (!hp_shape_check(&out, chain->max_pixels, "output", error))
        return false;

    double stretch[3];
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_D; axis++) {
        hp_sampling sampling = sampling_of(chain, resize, out, axis);
        stretch[axis] = record_move(chain, &sampling, axis);
    }

    /* The result has been checked, and what lies between the passes never exists whole. */
    int64_t max_pixels = chain->max_pixels;
    chain->max_pixels = 0;
    bool ok = true;
    if (resize->arithmetic != HP_LIKE_PYTORCH && resize->mode != HP_RESIZE_NEAREST_EXACT)
        ok = plan_exact(chain, resize, out, error);
    else if (out.w != in.w || out.h != in.h || out.d != in.d)
        ok = plan_samples(chain, resize, out, stretch, error);
    chain->max_pixels = max_pixels;
    chain->reduced[HP_AXIS_W] = chain->reduced[HP_AXIS_H] = (hp_reduction){0};
    if (!ok || resize->rule != HP_SIZE_BUCKETS)
        return ok;
    const int64_t *bucket = hp_resize_bucket(resize, in);
    return hp_crop_plan_step(chain, &(hp_crop_options){.size = {bucket[0], bucket[1]}}, error);
}
