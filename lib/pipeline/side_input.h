/* Loading the files that steps take beside their input: grids, maps, flows and operands. */
#ifndef HP_PIPELINE_SIDE_INPUT_H
#define HP_PIPELINE_SIDE_INPUT_H

#include "pipeline/recipe.h"

/* Loads `array->file` whole into `arena`, as fp32. An array keeps its own shape, of any rank; an
 * image is C, H, W, loaded as the recipe's inputs are, except that a gray one stays gray, to serve
 * as a mask. `takes_flow` admits a .flo. */
bool hp_side_input_load(hp_array *array, bool takes_flow, const hp_recipe *recipe, hp_arena *arena,
                        hp_warnings *warnings, hp_error *error);

#endif
