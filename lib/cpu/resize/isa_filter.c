/* The horizontal pass in fp32, for one instruction set. */
#include "cpu/kernel_table.h"

#include "cpu/resize/kernel_filter.h"

HP_SHARE_KERNEL(filter);
