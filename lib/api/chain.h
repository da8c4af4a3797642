/* A parsed chain. */
#ifndef HP_API_CHAIN_H
#define HP_API_CHAIN_H

#include "api/halfpix.h"
#include "pipeline/recipe.h"

/* What binding needs to know of a step, and what it has made for it. */
typedef struct {
    int64_t options_bytes;
    halfpix_tensor *converted; /* or NULL: its side input, in device memory that the chain owns */
} hp_step_binding;

struct halfpix_chain {
    hp_recipe recipe;          /* without an engine: each call brings its context's */
    hp_step_binding *bindings; /* one for each step */
    hp_arena arena;            /* owns the chain itself, its words, steps and side inputs */
};

/* The NAME of a step whose side input is @NAME, or else NULL. */
static inline const char *hp_step_binding_name(const hp_step *step)
{
    return step->side_input && step->side_input->file[0] == '@' ? step->side_input->file + 1 : NULL;
}

#endif
