/* The table of one instruction set's kernels. */
#include "cpu/kernel_table.h"

static void fence(void)
{
    v_fence();
}

#define FIELD(name) .name = HP_KERNEL(name),

const hp_kernels HP_WITH_ISA(hp_kernels) = {.name = HP_ISA_NAME,
                                            .lanes = LANES,
                                            .run_lanes = RUN_LANES,
                                            .fence = fence,
                                            HP_EACH_KERNEL(FIELD)};
