/* The vertical pass of --exact, and Pillow's horizontal one, for one instruction set. */
#include "cpu/kernel_table.h"

#include "cpu/resize/kernel_exact.h"
#include "cpu/resize/kernel_filter_bytes.h"

HP_SHARE_KERNEL(blend_exact);
HP_SHARE_KERNEL(blend_narrow);
HP_SHARE_KERNEL(filter_exact);
