/* The CPU back end. Prepare a plan once, then run it on bands of rows, in any order and on any
 * threads. How the rows are divided changes no sample. */
#ifndef HP_CPU_CPU_H
#define HP_CPU_CPU_H

#include "cpu/band.h"
#include "cpu/prepared_plan.h"

/* Fills in `cpu` to run `plan` with `kernels`, a table from hp_kernels_usable. It points to `plan`
 * and to new tables in `arena`, which must both outlive it. Returns false, with `error` set, only
 * if memory runs out. */
bool hp_cpu_prepare(hp_cpu_plan *cpu, const hp_plan *plan, const hp_kernels *kernels,
                    hp_arena *arena, hp_error *error);

/* Writes `band`'s rows of the output, and cannot fail. Returns their tally: the count behind the
 * plan's warning, to be summed over all bands for hp_plan_warn. Threads may call this at once, each
 * with rows and scratch of its own. */
int64_t hp_cpu_run(const hp_cpu_plan *cpu, const hp_band *band);

#endif
