/* The tile step. */
#ifndef HP_STEPS_TILE_H
#define HP_STEPS_TILE_H

#include "options/grammar.h"

typedef struct {
    int64_t size[2], overlap[2]; /* by hp_axis */
} hp_tile_options;

extern const hp_verb hp_tile_step;

/* Appends the step to the chain. `options` is an hp_tile_options. */
bool hp_tile_plan_step(hp_chain *chain, const void *options, hp_error *error);

/* Sets `overlap`, by hp_axis, from N or X,Y. It is 0 if the option was not given. */
void hp_tile_read_overlap(const hp_arg *arg, int64_t overlap[2]);

#endif
