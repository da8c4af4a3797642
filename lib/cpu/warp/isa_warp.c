/* The warp, for one instruction set. */
#include "cpu/kernel_table.h"

#include "cpu/warp/kernel_warp.h"

HP_SHARE_KERNEL(warp);
