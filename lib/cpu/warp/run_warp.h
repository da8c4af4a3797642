/* Which warps take the kernel for bytes. */
#ifndef HP_CPU_WARP_RUN_WARP_H
#define HP_CPU_WARP_RUN_WARP_H

#include "plan/plan.h"

/* Whether the warp_bytes kernel runs `plan`, which is a warp. Its input may then be interleaved,
 * and its output bytes in either layout. */
bool hp_cpu_warps_bytes(const hp_plan *plan);

#endif
