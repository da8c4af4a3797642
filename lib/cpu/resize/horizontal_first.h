/* A resize whose horizontal pass comes first, as suits one that adds rows. It goes a few rows of a
 * panel at a time, so that what lies between the passes stays in cache. */
#ifndef HP_CPU_RESIZE_HORIZONTAL_FIRST_H
#define HP_CPU_RESIZE_HORIZONTAL_FIRST_H

#include "cpu/band.h"
#include "cpu/prepared_plan.h"

/* For such a resize, these keep the contracts in cpu/runners.h. There is no tally. */
bool hp_horizontal_first_prepare(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
void hp_horizontal_first_run(const hp_cpu_plan *cpu, const hp_band *band);

#endif
