/* The patchify step. */
#ifndef HP_STEPS_PATCHIFY_H
#define HP_STEPS_PATCHIFY_H

#include "options/grammar.h"

extern const hp_verb hp_patchify_step;

/* Appends the step to the chain. `options` is an hp_patches_plan. */
bool hp_patchify_plan_step(hp_chain *chain, const void *options, hp_error *error);

#endif
