/* The vertical pass of --exact, for one instruction set. */
#include "cpu/kernel_table.h"

#include "cpu/resize/kernel_exact.h"

HP_SHARE_KERNEL(blend_exact);
