/* Integer arithmetic on sizes. */
#ifndef HP_CORE_SIZES_H
#define HP_CORE_SIZES_H

#include <stdbool.h>
#include <stdint.h>

#include "core/compiler.h"

HP_INLINE int64_t hp_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

HP_INLINE int64_t hp_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

HP_INLINE int64_t hp_clamp(int64_t value, int64_t low, int64_t high)
{
    return hp_min(hp_max(value, low), high);
}

/* Both take a value of at least 0 and a step of at least 1. */
HP_INLINE int64_t hp_div_up(int64_t value, int64_t step)
{
    return (value + step - 1) / step;
}

HP_INLINE int64_t hp_round_up(int64_t value, int64_t step)
{
    return hp_div_up(value, step) * step;
}

/* More than any memory or file holds, yet safe to round up or add to itself. */
#define HP_TOO_LARGE (INT64_C(1) << 60)

/* The product of two sizes, or HP_TOO_LARGE where it would be more. */
static inline int64_t hp_mul(int64_t a, int64_t b)
{
    return b != 0 && a > HP_TOO_LARGE / b ? HP_TOO_LARGE : a * b;
}

#endif
