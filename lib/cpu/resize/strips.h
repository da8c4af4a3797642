/* A resize whose two passes run as one: the horizontal pass asks the vertical one for a narrow
 * strip of its lines at a time. Nothing between them leaves the nearest cache, and the input is
 * fetched from memory while both compute. */
#ifndef HP_CPU_RESIZE_STRIPS_H
#define HP_CPU_RESIZE_STRIPS_H

#include "cpu/band.h"
#include "cpu/prepared_plan.h"

/* For a resize whose vertical pass comes first: whether this way can run it, and is the quickest.
 */
bool hp_strips_suit(const hp_cpu_plan *cpu);

/* For such a resize, these keep the contracts in cpu/runners.h. The horizontal pass must have been
 * prepared. */
bool hp_strips_prepare(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error);
void hp_strips_run(const hp_cpu_plan *cpu, const hp_band *band);

#endif
