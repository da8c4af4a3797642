/* Changes of type, for one instruction set. */
#include "cpu/kernel_table.h"

#include "cpu/convert/kernel_convert.h"

HP_SHARE_KERNEL(convert);
