/* Loading what steps take beside their input: grids, maps, flows and operands. */
#ifndef HP_PIPELINE_SIDE_INPUT_H
#define HP_PIPELINE_SIDE_INPUT_H

#include "pipeline/recipe.h"

/* Loads the step's side input from `source`, whole and as fp32, into `arena`. An array keeps its
 * own shape, of any rank. An image is C, H, W and is loaded as the recipe's inputs are, except that
 * a gray one stays gray, to serve as a mask. Sets `warnings` afresh. */
bool hp_side_input_load(const hp_step *step, hp_source source, const hp_recipe *recipe,
                        hp_arena *arena, hp_warnings *warnings, hp_error *error);

#endif
