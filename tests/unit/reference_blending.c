/* What surrounds a blend: alpha, linear light, ignored samples and vectors. */
#include <math.h>

#include "reference.h"

static double to_linear(double x)
{
    return x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4);
}

static double to_srgb(double x)
{
    return x <= 0.0031308 ? x * 12.92 : 1.055 * pow(x, 1 / 2.4) - 0.055;
}

/* Dividing by alpha and the sRGB curve both magnify the blend's error, and its slack with it. */
static void unblend(ref_sample *sample, const ref_sample *alpha, bool linear)
{
    if (alpha && fabs(alpha->value) <= 2 * alpha->slack && alpha->value != 0) {
        sample->slack = INFINITY;
    } else if (alpha && alpha->value > 0) {
        sample->value /= alpha->value;
        sample->slack = (sample->slack + fabs(sample->value) * alpha->slack) / alpha->value;
    } else if (alpha) {
        /* Weights that are all but 0 may leave an alpha of just over 0 in fp32. */
        *sample = (ref_sample){0, alpha->value == 0 && alpha->slack > 0 ? INFINITY : 0};
    }
    if (linear && isfinite(sample->slack)) {
        double value = to_srgb(sample->value);
        double spread = fmax(to_srgb(sample->value + sample->slack) - value,
                             value - to_srgb(sample->value - sample->slack));
        *sample = (ref_sample){value, spread + REF_BOUND * fabs(value)};
    }
}

ref_tensor ref_blend(test_case *test, const test_step *step, ref_tensor in)
{
    bool warp = step->family == FAMILY_WARP, linear = !warp && step->resize.linear;
    bool blends = warp ? step->warp.taps > 1 : step->resize.mode > HP_RESIZE_NEAREST_EXACT;
    bool weighted = blends && test->start.description.alpha && !test->start.straight_alpha;
    int64_t colours = in.shape.c - test->start.description.alpha;
    ref_tensor prepared = ref_make(&test->pool, in.shape);
    FOR_EACH_PLACE (at, in.shape) {
        double value = ref_at(&in, at)->value;
        if (at.c < colours)
            value = (linear ? to_linear(value) : value) *
                    (weighted ? ref_in_channel(&in, at, colours) : 1);
        ref_at(&prepared, at)->value = value;
    }
    double *constant = pool_alloc(&test->pool, in.shape.c, sizeof *constant);
    for (int64_t c = 0; warp && c < in.shape.c; c++)
        constant[c] = ref_per_channel(step->warp.value, c, 0) *
                      (weighted && c < colours ? ref_per_channel(step->warp.value, colours, 0) : 1);

    ref_tensor out = warp ? ref_warp(test, &step->warp, prepared, constant)
                          : ref_resize(test, &step->resize, prepared);
    if (out.samples == prepared.samples) /* nothing was resized, so nothing was blended */
        return in;
    FOR_EACH_PLACE (at, out.shape) {
        test_place alpha = {at.n, colours, at.z, at.y, at.x};
        ref_sample cover = weighted ? *ref_at(&out, alpha) : (ref_sample){0};
        if (at.c < colours)
            unblend(ref_at(&out, at), weighted ? &cover : NULL, linear);
    }
    return out;
}

/* The mean of the samples that are not holes. No weight is negative, so it is as exact as any
 * blend. */
static ref_sample mean_of_known(ref_sample sum, double weight, double largest)
{
    double least = 1.0 / 1024;
    if (fabs(weight - least) < REF_BOUND * least)
        return (ref_sample){0, INFINITY};
    return (ref_sample){weight < least ? NAN : sum.value / weight, REF_BOUND * largest};
}

ref_tensor ref_resize_field(test_case *test, const hp_resize_options *resize, ref_tensor in)
{
    const hp_field_options *field = &resize->field;
    double hole = test->start.dtype == HP_F16 ? ref_half(field->ignored) : field->ignored;
    ref_tensor known = ref_make(&test->pool, in.shape), weights = ref_make(&test->pool, in.shape);
    FOR_EACH_PLACE (at, in.shape) {
        double value = ref_at(&in, at)->value;
        bool is_hole = field->ignores && (isnan(hole) ? isnan(value) : value == hole);
        ref_at(&known, at)->value = is_hole ? 0 : value;
        ref_at(&weights, at)->value = !is_hole;
    }
    double largest = ref_largest(&known);
    ref_tensor out = ref_resize(test, resize, known);
    if (out.samples == known.samples)
        return in;
    weights = ref_resize(test, resize, weights);
    double ratios[] = {(double)out.shape.w / (double)in.shape.w,
                       (double)out.shape.h / (double)in.shape.h};
    FOR_EACH_PLACE (at, out.shape) {
        ref_sample *sample = ref_at(&out, at);
        if (field->ignores)
            *sample = mean_of_known(*sample, ref_at(&weights, at)->value, largest);
        if (isnan(sample->value))
            *sample = (ref_sample){hole};
        else if (field->vectors && at.c < 2)
            *sample = (ref_sample){sample->value * ratios[at.c],
                                   fmax(sample->slack, REF_BOUND * largest) * ratios[at.c]};
    }
    return out;
}
