/* The warp of bytes by a matrix, for one instruction set. */
#include "cpu/kernel_table.h"

#include "cpu/warp/bytes/kernel_warp_bytes.h"

HP_SHARE_KERNEL(warp_bytes);
