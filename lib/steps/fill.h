/* The fill step, which starts a chain and reads nothing. */
#ifndef HP_STEPS_FILL_H
#define HP_STEPS_FILL_H

#include "plan/chain.h"

/* The plan for values of `dtype` in [low, high). Fails if `dtype` has none there or cannot span
 * the range. */
bool hp_fill_uniform(hp_fill_plan *fill, double low, double high, uint64_t seed, hp_type dtype,
                     hp_error *error);

/* Appends the step to the chain. `options` is an hp_fill_plan. */
bool hp_fill_plan_step(hp_chain *chain, const void *options, hp_error *error);

#endif
