/* The kernels, compiled over the scalar primitives. */
#include "cpu/primitives_scalar.h"

#include "cpu/kernel_table.h"

const hp_kernels hp_kernels_scalar = HP_KERNEL_TABLE("scalar");
