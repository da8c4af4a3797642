/* The names of the borders, for pad and warp-grid. */
#ifndef HP_CMD_BORDERS_H
#define HP_CMD_BORDERS_H

#include "plan/border.h"

/* In the order of hp_border, then second names for its first two. */
#define CLI_BORDER_NAMES                                                                           \
    "constant", "replicate", "reflect", "symmetric", "circular", "zeros", "border"
enum { CLI_BORDER_NAME_COUNT = 7 };

static inline hp_border cli_border(int name)
{
    return name % (HP_BORDER_CIRCULAR + 1);
}

#endif
