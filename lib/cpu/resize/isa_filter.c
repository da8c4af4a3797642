/* The horizontal passes, for one instruction set. */
#include "cpu/kernel_table.h"

#include "cpu/resize/kernel_filter.h"

HP_SHARE_KERNEL(filter);
HP_SHARE_KERNEL(filter_exact);
