/* Joins a plan with the conversions beside it, so that the CPU does them in one pass, with the same
 * bits. Only the CPU runs the result, since its tensors may be what plan/plan.h does not allow:
 * interleaved, and for the output bytes, which stand for value / 255. */
#ifndef HP_CPU_JOIN_H
#define HP_CPU_JOIN_H

#include "plan/plan.h"

/* Sets `joined` to a plan for hp_cpu_prepare that does the work of the first few of `count` plans,
 * and returns how many: at least 1, or 0 with `error` set if memory runs out. If it does part of
 * the next plans' work too, it changes those to do the rest. Any new tables go in `arena`.
 * `streamed` says that the input will come a band at a time. */
int hp_cpu_join(hp_plan *joined, hp_plan *plans, int count, bool streamed, hp_arena *arena,
                hp_error *error);

#endif
