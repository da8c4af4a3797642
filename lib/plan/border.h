/* What lies beyond an image's edge. One definition serves pad and warp-grid on every back end. */
#ifndef HP_PLAN_BORDER_H
#define HP_PLAN_BORDER_H

#include <stdint.h>

#include "core/compiler.h"

typedef enum {
    HP_BORDER_CONSTANT,  /* v v | a b c | v v */
    HP_BORDER_REPLICATE, /* a a | a b c | c c */
    HP_BORDER_REFLECT,   /* c b | a b c | b a */
    HP_BORDER_SYMMETRIC, /* b a | a b c | c b */
    HP_BORDER_CIRCULAR,  /* b c | a b c | a b */
} hp_border;

enum { HP_OUTSIDE = -1 };

/* The sample that stands at any `index` of a side of `size`, or HP_OUTSIDE for the constant. */
HP_INLINE int32_t hp_border_index(hp_border border, int32_t index, int32_t size)
{
    if (index >= 0 && index < size)
        return index;
    if (border == HP_BORDER_CONSTANT)
        return HP_OUTSIDE;
    if (border == HP_BORDER_REPLICATE || size == 1)
        return index < 0 ? 0 : size - 1;
    int32_t period = border == HP_BORDER_CIRCULAR  ? size
                     : border == HP_BORDER_REFLECT ? 2 * size - 2
                                                   : 2 * size;
    int32_t phase = index < 0 ? index + period : index;
    /* Most indices are within one period, and skip the division. */
    if (phase < 0 || phase >= period)
        phase = (phase % period + period) % period;
    return phase < size ? phase : period - phase - (border == HP_BORDER_SYMMETRIC);
}

#endif
