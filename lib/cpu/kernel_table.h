/* Every kernel, for the primitives that were included first. */
#ifndef HP_CPU_KERNEL_TABLE_H
#define HP_CPU_KERNEL_TABLE_H

#include "cpu/kernel_blend.h"
#include "cpu/kernel_blend_pair.h"
#include "cpu/kernel_convert.h"
#include "cpu/kernel_exact.h"
#include "cpu/kernel_filter.h"
#include "cpu/kernel_layout.h"
#include "cpu/kernel_point.h"
#include "cpu/kernel_warp.h"

static void fence(void)
{
    v_fence();
}

#define HP_KERNEL_TABLE(isa)                                                                       \
    {                                                                                              \
        .name = (isa), .lanes = LANES, .run_lanes = RUN_LANES, .convert = convert, .split = split, \
        .merge = merge, .pick = pick, .transpose = transpose, .blend = blend,                      \
        .blend_pair = blend_pair, .filter = filter, .blend_exact = blend_exact,                    \
        .filter_exact = filter_exact, .warp = warp, .point = point, .fill = fill, .fence = fence,  \
    }

#endif
