/* The names of the borders, for pad and warp-grid. */
#ifndef HP_STEPS_BORDERS_H
#define HP_STEPS_BORDERS_H

#include "plan/border.h"

/* In the order of hp_border, then second names for its first two. */
#define HP_BORDER_NAMES                                                                            \
    "constant", "replicate", "reflect", "symmetric", "circular", "zeros", "border"
enum { HP_BORDER_NAME_COUNT = 7 };

static inline hp_border hp_border_named(int name)
{
    return name % (HP_BORDER_CIRCULAR + 1);
}

#endif
