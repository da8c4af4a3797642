/* What PNG's filters predict, for 16 bytes at once. The vectors are the compiler's own, which it
 * maps to those that every x86-64 or AArch64 processor has. */
#ifndef HP_CODECS_PNG_PNG_PREDICT_H
#define HP_CODECS_PNG_PNG_PREDICT_H

#include <stdint.h>

#include "core/compiler.h"

typedef uint8_t hp_lanes __attribute__((vector_size(16)));

HP_INLINE hp_lanes hp_png_average(hp_lanes left, hp_lanes above)
{
    return (left & above) + ((left ^ above) >> 1);
}

/* Kept within bytes, so that a vector holds twice as many as with the usual signed sums. The higher
 * of `left` and `above` is chosen if it rises over the corner at least twice as far as the lower
 * falls under it. The lower is chosen in the opposite case, and otherwise the corner. */
HP_INLINE hp_lanes hp_png_paeth(hp_lanes left, hp_lanes above, hp_lanes corner)
{
    hp_lanes swap = (left ^ above) & (hp_lanes)(left <= above);
    hp_lanes higher = left ^ swap, lower = above ^ swap;
    hp_lanes rise = (higher - corner) & (hp_lanes)(corner <= higher);
    hp_lanes fall = (corner - lower) & (hp_lanes)(lower <= corner);
    return corner + (rise & (hp_lanes)(fall <= rise >> 1)) - (fall & (hp_lanes)(rise <= fall >> 1));
}

#endif
