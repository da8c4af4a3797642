/* The combine step. */
#ifndef HP_STEPS_COMBINE_H
#define HP_STEPS_COMBINE_H

#include "plan/chain.h"

typedef struct {
    hp_point_op op; /* HP_POINT_ADD to HP_POINT_EQUAL */
    hp_array with;  /* of rank 0 for a number */
} hp_combine_options;

/* An hp_step for hp_combine_options. */
bool hp_combine_plan_step(hp_chain *chain, const void *options, hp_error *error);

#endif
