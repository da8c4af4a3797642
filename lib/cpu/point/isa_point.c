/* The kernels that work sample by sample, for one instruction set. */
#include "cpu/kernel_table.h"

#include "cpu/point/kernel_point.h"

HP_SHARE_KERNEL(point);
HP_SHARE_KERNEL(scale_levels);
HP_SHARE_KERNEL(fill);
