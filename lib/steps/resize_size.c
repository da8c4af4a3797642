/* The size of a resize's result.
 *
 * Models' processors work out sizes in doubles, where a side that should be whole may come out just
 * under it, and then be rounded down. So the order of the operations here is part of each rule. */
#include "steps/resize.h"

#include <math.h>

typedef struct {
    double w, h;
} sides;

static sides times(sides size, double factor)
{
    return (sides){size.w * factor, size.h * factor};
}

static sides over(sides size, double divisor)
{
    return (sides){size.w / divisor, size.h / divisor};
}

static sides rounded(sides size, double (*whole)(double), double multiple)
{
    return times((sides){whole(size.w / multiple), whole(size.h / multiple)}, multiple);
}

static double half_up(double x)
{
    return floor(x + 0.5);
}

/* The short side as given, and the long one in proportion to `basis`. */
static sides from_short(sides in, double side, double basis)
{
    return in.w < in.h ? (sides){side, basis * in.h / in.w} : (sides){basis * in.w / in.h, side};
}

static sides by_short_side(const hp_resize_options *resize, sides in)
{
    double goal = (double)resize->size[0], cap = (double)resize->max_long;
    double shorter = fmin(in.w, in.h), longer = fmax(in.w, in.h);
    if (resize->rounding == HP_ROUND_VILT) {
        double grown = longer * (goal / shorter);
        sides out = in.h < in.w ? (sides){grown, goal} : (sides){goal, grown};
        longer = fmax(grown, goal);
        return rounded(cap && longer > cap ? times(out, cap / longer) : out, half_up, 1);
    }
    double basis = cap && longer / shorter * goal > cap ? cap * shorter / longer : goal;
    if (rint(basis) == shorter && !(resize->rounding == HP_ROUND_YOLOS && in.w < in.h))
        return in;
    return rounded(from_short(in, rint(basis), basis), floor, 1);
}

static sides by_box(const hp_resize_options *resize, sides in, sides box)
{
    bool fits = resize->rule == HP_SIZE_FIT;
    if (resize->rounding == HP_ROUND_TIMM || resize->rounding == HP_ROUND_PIXTRAL) {
        double shrink = (fits ? fmax : fmin)(in.w / box.w, in.h / box.h);
        return rounded(over(in, shrink), resize->rounding == HP_ROUND_TIMM ? rint : floor, 1);
    }
    double x = box.w / in.w, y = box.h / in.h;
    if (resize->rule == HP_SIZE_FIT_OR_COVER)
        return times(in, fabs(1 - x) < fabs(1 - y) ? x : y);
    return times(in, fits ? fmin(x, y) : fmax(x, y));
}

static sides by_area(const hp_resize_options *resize, sides in, double multiple)
{
    double least = (double)resize->area[0], most = (double)resize->area[1];
    sides out = rounded(in, rint, multiple);
    if (out.w * out.h > most)
        return rounded(over(in, sqrt(in.w * in.h / most)), floor, multiple);
    if (out.w * out.h < least)
        return rounded(times(in, sqrt(least / (in.w * in.h))), ceil, multiple);
    return out;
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
static sides by_rule(const hp_resize_options *resize, hp_shape shape, double multiple)
{
    const int64_t *size =
        resize->rule == HP_SIZE_BUCKETS ? hp_resize_bucket(resize, shape) : resize->size;
    sides in = {(double)shape.w, (double)shape.h}, goal = {(double)size[0], (double)size[1]};
    switch (resize->rule) {
    case HP_SIZE_GIVEN:
        return (sides){goal.w ? goal.w : in.w * goal.h / in.h,
                       goal.h ? goal.h : in.h * goal.w / in.w};
    case HP_SIZE_SCALE:
        return (sides){floor(in.w * hp_resize_factor(resize, HP_AXIS_W)),
                       floor(in.h * hp_resize_factor(resize, HP_AXIS_H))};
    case HP_SIZE_SHORT:
        return by_short_side(resize, in);
    case HP_SIZE_AREA:
        return by_area(resize, in, multiple);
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
    sides out = by_rule(resize, in, multiple), pixels = rounded(out, ways[resize->rounding], 1);
    double depth = resize->rule == HP_SIZE_SCALE
                       ? floor((double)in.d * hp_resize_factor(resize, HP_AXIS_D))
                       : (double)(resize->size[2] ? resize->size[2] : in.d);
    if (resize->no_enlarge &&
        (pixels.w > (double)in.w || pixels.h > (double)in.h || depth > (double)in.d)) {
        out = (sides){(double)in.w, (double)in.h};
        depth = (double)in.d;
    }
    out = rounded(out, ways[resize->rounding], multiple);
    return (hp_shape){in.n, in.c, whole_side(depth, 1), whole_side(out.h, multiple),
                      whole_side(out.w, multiple)};
}
