/* The flip step. */
#ifndef HP_STEPS_FLIP_H
#define HP_STEPS_FLIP_H

#include "options/grammar.h"

typedef struct {
    bool vertical;
} hp_flip_options;

extern const hp_verb hp_flip_step;

/* Appends the step to the chain. `options` is an hp_flip_options. */
bool hp_flip_plan_step(hp_chain *chain, const void *options, hp_error *error);

#endif
