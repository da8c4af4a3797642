/* The kernels, compiled over the neon primitives. */
#include "cpu/primitives_neon.h"

#include "cpu/kernel_table.h"

const hp_kernels hp_kernels_neon = HP_KERNEL_TABLE("neon");
