/* The combine step. */
#ifndef HP_STEPS_COMBINE_H
#define HP_STEPS_COMBINE_H

#include "options/grammar.h"

typedef struct {
    hp_point_op op; /* HP_POINT_ADD to HP_POINT_EQUAL */
    hp_array with;  /* of rank 0 for a number */
    float number;   /* what `with` points at, if it is no file */
} hp_combine_options;

extern const hp_verb hp_combine_step;

/* Appends the step to the chain. `options` is an hp_combine_options. */
bool hp_combine_plan_step(hp_chain *chain, const void *options, hp_error *error);

#endif
