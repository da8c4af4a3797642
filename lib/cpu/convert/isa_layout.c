/* The kernels that rearrange samples, for one instruction set. */
#include "cpu/kernel_table.h"

#include "cpu/convert/kernel_layout.h"

HP_SHARE_KERNEL(split);
HP_SHARE_KERNEL(merge);
HP_SHARE_KERNEL(pick);
HP_SHARE_KERNEL(transpose);
