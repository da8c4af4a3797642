/* The size of a resize's result. The order of the operations is part of each rule: see
 * core/sides.h. */
#include "steps/resize.h"

#include "core/sides.h"

static double half_up(double x)
{
    return floor(x + 0.5);
}

/* The short side as given, and the long one in proportion to `basis`. */
static hp_sides from_short(hp_sides in, double side, double basis)
{
    return in.w < in.h ? (hp_sides){side, basis * in.h / in.w}
                       : (hp_sides){basis * in.w / in.h, side};
}

static hp_sides by_short_side(const hp_resize_options *resize, hp_sides in)
{
    double goal = (double)resize->size[0], cap = (double)resize->max_long;
    double shorter = fmin(in.w, in.h), longer = fmax(in.w, in.h);
    if (resize->rounding == HP_ROUND_VILT) {
        double grown = longer * (goal / shorter);
        hp_sides out = in.h < in.w ? (hp_sides){grown, goal} : (hp_sides){goal, grown};
        longer = fmax(grown, goal);
        return hp_sides_rounded(cap && longer > cap ? hp_sides_times(out, cap / longer) : out,
                                half_up, 1);
    }
    double basis = cap && longer / shorter * goal > cap ? cap * shorter / longer : goal;
    if (rint(basis) == shorter && !(resize->rounding == HP_ROUND_YOLOS && in.w < in.h))
        return in;
    return hp_sides_rounded(from_short(in, rint(basis), basis), floor, 1);
}

static hp_sides by_box(const hp_resize_options *resize, hp_sides in, hp_sides box)
{
    bool fits = resize->rule == HP_SIZE_FIT;
    if (resize->rounding == HP_ROUND_TIMM || resize->rounding == HP_ROUND_PIXTRAL) {
        double shrink = (fits ? fmax : fmin)(in.w / box.w, in.h / box.h);
        return hp_sides_rounded(hp_sides_over(in, shrink),
                                resize->rounding == HP_ROUND_TIMM ? rint : floor, 1);
    }
    double x = box.w / in.w, y = box.h / in.h;
    if (resize->rule == HP_SIZE_FIT_OR_COVER)
        return hp_sides_times(in, fabs(1 - x) < fabs(1 - y) ? x : y);
    return hp_sides_times(in, fits ? fmin(x, y) : fmax(x, y));
}

/* The larger of a ratio and its reciprocal orders the buckets as the logarithm would. */
const int64_t *hp_resize_bucket(const hp_resize_options *resize, hp_shape in)
{
    const int64_t *best = NULL;
    double least = INFINITY;
    for (int i = 0; i < resize->bucket_count; i++) {
        const int64_t *bucket = resize->buckets[i];
        double a = (double)in.w * (double)bucket[1], b = (double)in.h * (double)bucket[0];
        double distance = fmax(a, b) / fmin(a, b);
        if (!best || distance < least) {
            best = bucket;
            least = distance;
        }
    }
    return best;
}

double hp_resize_factor(const hp_resize_options *resize, hp_axis axis)
{
    if (resize->scales == 1)
        return resize->scale[0];
    return (int)axis < resize->scales ? resize->scale[axis] : 1;
}

/* The sides that the rule gives. They may have fractions, for --round to settle. */
static hp_sides by_rule(const hp_resize_options *resize, hp_shape shape, double multiple)
{
    const int64_t *size =
        resize->rule == HP_SIZE_BUCKETS ? hp_resize_bucket(resize, shape) : resize->size;
    hp_sides in = {(double)shape.w, (double)shape.h}, goal = {(double)size[0], (double)size[1]};
    switch (resize->rule) {
    case HP_SIZE_GIVEN:
        return (hp_sides){goal.w ? goal.w : in.w * goal.h / in.h,
                          goal.h ? goal.h : in.h * goal.w / in.w};
    case HP_SIZE_SCALE:
        return (hp_sides){floor(in.w * hp_resize_factor(resize, HP_AXIS_W)),
                          floor(in.h * hp_resize_factor(resize, HP_AXIS_H))};
    case HP_SIZE_SHORT:
        return by_short_side(resize, in);
    case HP_SIZE_AREA:
        return hp_sides_by_area(in, hp_sides_rounded(in, rint, multiple), (double)resize->area[0],
                                (double)resize->area[1], multiple);
    case HP_SIZE_FIT:
    case HP_SIZE_COVER:
    case HP_SIZE_FIT_OR_COVER:
    case HP_SIZE_BUCKETS:
        break;
    }
    return by_box(resize, in, goal);
}

static int64_t whole_side(double side, double least)
{
    return (int64_t)fmin(fmax(side, least), 1e15);
}

hp_shape hp_resize_shape(const hp_resize_options *resize, hp_shape in)
{
    static double (*const ways[])(double) = {
        [HP_ROUND_EVEN] = rint,       [HP_ROUND_DOWN] = floor,   [HP_ROUND_UP] = ceil,
        [HP_ROUND_HALF_UP] = half_up, [HP_ROUND_PIXTRAL] = ceil, [HP_ROUND_TIMM] = rint,
        [HP_ROUND_VILT] = floor,      [HP_ROUND_YOLOS] = floor,
    };
    double multiple = (double)hp_max(resize->multiple, 1);
    hp_sides out = by_rule(resize, in, multiple),
             pixels = hp_sides_rounded(out, ways[resize->rounding], 1);
    double depth = resize->rule == HP_SIZE_SCALE
                       ? floor((double)in.d * hp_resize_factor(resize, HP_AXIS_D))
                       : (double)(resize->size[2] ? resize->size[2] : in.d);
    if (resize->no_enlarge &&
        (pixels.w > (double)in.w || pixels.h > (double)in.h || depth > (double)in.d)) {
        out = (hp_sides){(double)in.w, (double)in.h};
        depth = (double)in.d;
    }
    out = hp_sides_rounded(out, ways[resize->rounding], multiple);
    return (hp_shape){in.n, in.c, whole_side(depth, 1), whole_side(out.h, multiple),
                      whole_side(out.w, multiple)};
}
