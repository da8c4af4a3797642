/* The kernels, compiled over the avx2 primitives. */
#include "cpu/primitives_avx2.h"

#include "cpu/kernel_table.h"

const hp_kernels hp_kernels_avx2 = HP_KERNEL_TABLE("avx2");
