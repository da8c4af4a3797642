/* Series of weighted rows, for one instruction set. */
#include "cpu/kernel_table.h"

#include "cpu/resize/kernel_blend.h"

HP_SHARE_KERNEL(blend);
