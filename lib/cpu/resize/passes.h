/* The two orders of a resize's passes. Both go a few rows of a tile at a time, so that what lies
 * between the passes stays in cache. */
#ifndef HP_CPU_RESIZE_PASSES_H
#define HP_CPU_RESIZE_PASSES_H

#include "cpu/resize/horizontal.h"
#include "cpu/resize/sum.h"

/* The vertical pass, then the horizontal one unless it copies. */
bool hp_shrink_prepare(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
void hp_shrink_run(const hp_cpu_plan *cpu, const hp_band *band);

/* The horizontal pass, then a vertical one that grows. */
bool hp_growth_prepare(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
void hp_growth_run(const hp_cpu_plan *cpu, const hp_band *band);

/* The scratch after the horizontal pass's own. */
static inline float *hp_between_passes(const hp_cpu_plan *cpu, const hp_band *band)
{
    return (float *)band->scratch + hp_across_scratch_bytes(cpu) / (int64_t)sizeof(float);
}

#endif
