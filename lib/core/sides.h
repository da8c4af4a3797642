/* A width and a height in doubles, as models' processors work out sizes. A side that should be
 * whole may come out just under it and be rounded down, so the order of operations matters. */
#ifndef HP_CORE_SIDES_H
#define HP_CORE_SIDES_H

#include <math.h>

typedef struct {
    double w, h;
} hp_sides;

static inline hp_sides hp_sides_times(hp_sides size, double factor)
{
    return (hp_sides){size.w * factor, size.h * factor};
}

static inline hp_sides hp_sides_over(hp_sides size, double divisor)
{
    return (hp_sides){size.w / divisor, size.h / divisor};
}

/* Each side as a multiple, with `whole` to choose which. */
static inline hp_sides hp_sides_rounded(hp_sides size, double (*whole)(double), double multiple)
{
    return hp_sides_times((hp_sides){whole(size.w / multiple), whole(size.h / multiple)}, multiple);
}

static inline hp_sides hp_sides_at_least(hp_sides size, double least)
{
    return (hp_sides){fmax(size.w, least), fmax(size.h, least)};
}

/* Gives `near` if its area is from `least` to `most`. Otherwise it scales `in` to the bound that
 * was passed, and rounds towards the range, to multiples. */
static inline hp_sides hp_sides_by_area(hp_sides in, hp_sides near, double least, double most,
                                        double multiple)
{
    if (near.w * near.h > most)
        return hp_sides_rounded(hp_sides_over(in, sqrt(in.w * in.h / most)), floor, multiple);
    if (near.w * near.h < least)
        return hp_sides_rounded(hp_sides_times(in, sqrt(least / (in.w * in.h))), ceil, multiple);
    return near;
}

#endif
