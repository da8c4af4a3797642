/* The vertical pass, two outputs at once, for one instruction set. */
#include "cpu/kernel_table.h"

#include "cpu/resize/kernel_blend_pair.h"

HP_SHARE_KERNEL(blend_pair);
