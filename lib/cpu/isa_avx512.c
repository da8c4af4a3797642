/* The kernels, compiled over the avx512 primitives. */
#include "cpu/primitives_avx512.h"

#include "cpu/kernel_table.h"

const hp_kernels hp_kernels_avx512 = HP_KERNEL_TABLE("avx512");
