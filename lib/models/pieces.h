/* What a model does with a picture of one size, where no single chain serves every size. */
#ifndef HP_MODELS_PIECES_H
#define HP_MODELS_PIECES_H

#include "core/sides.h"
#include "models/chain_text.h"

/* Some of the result's items, such as all tiles, or a thumbnail. */
typedef struct {
    hp_chain_text steps; /* from the common picture to these items */
    hp_sides grid;       /* how many they are, across and down */
    /* In the units of the model's mask, which are pixels or patches: the size of each item, and how
     * much of the whole grid is picture and not padding, from its top left corner. */
    hp_sides cell, used;
} hp_piece;

typedef struct {
    hp_chain_text common; /* the steps that all pieces start with */
    hp_piece *piece;      /* with room for `count` rounded up to a power of two, and at least 1 */
    int count;
    bool as_items;       /* the result has an axis of items, even for one */
    double least_items;  /* items of zeros follow, up to this many */
    bool scaled;         /* the steps include the rescaling and the normalizing */
    bool patches;        /* they end in rows of patches */
    const char *failure; /* why a picture of this size is not reproduced, or NULL */

    /* For the small tensors of models/keys.h. */
    hp_sides grid; /* of tiles or patches */
    hp_sides size;
    double number;
    double rows; /* that a mask of patches has */
} hp_pieces;

#endif
