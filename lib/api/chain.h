/* A parsed chain. */
#ifndef HP_API_CHAIN_H
#define HP_API_CHAIN_H

#include "pipeline/recipe.h"

struct halfpix_chain {
    hp_recipe recipe; /* without an engine: each call brings its context's */
    hp_arena arena;   /* owns the words, the steps and their side inputs */
};

#endif
