/* Building plans that only move samples. */
#ifndef HP_PLAN_REMAP_H
#define HP_PLAN_REMAP_H

#include "plan/chain.h"

/* Appends a remap to `shape` whose tables count up from 0, for the caller to rewrite. `constant`
 * holds a value per output channel, or is NULL if no index will be HP_OUTSIDE. */
hp_remap_plan *hp_remap_append(hp_chain *chain, hp_shape shape, const float *constant,
                               hp_error *error);

#endif
