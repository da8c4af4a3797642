/* The normalize step. */
#ifndef HP_STEPS_NORMALIZE_H
#define HP_STEPS_NORMALIZE_H

#include "options/grammar.h"

typedef struct {
    hp_values matrix; /* row by row; none if it has no values */
    int matrix_rows;
    hp_values mean, std; /* none stands for 0 and for 1 */
    bool clamp;
    double low, high;
} hp_normalize_options;

extern const hp_verb hp_normalize_step;

/* Appends the step to the chain. `options` is an hp_normalize_options. */
bool hp_normalize_plan_step(hp_chain *chain, const void *options, hp_error *error);

#endif
