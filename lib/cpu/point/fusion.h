/* Runs several plans as one, where they only scale and shift bytes, as most presets' last steps do.
 *
 * A byte has 256 values. So one formula, which has no division, is tried on all of them beside the
 * plans themselves, and takes their place only if it gives the same bits and they count nothing.
 * That is quicker than looking the results up in a table. */
#ifndef HP_CPU_POINT_FUSION_H
#define HP_CPU_POINT_FUSION_H

#include "cpu/prepared_plan.h"

/* Does what hp_cpu_prepare does, for the first of `count` plans and as many after it as can join
 * it. Returns how many `cpu` stands for, or 0 if memory runs out. */
int hp_cpu_prepare_fused(hp_cpu_plan *cpu, const hp_plan *plans, int count,
                         const hp_kernels *kernels, hp_arena *arena, hp_error *error);

#endif
