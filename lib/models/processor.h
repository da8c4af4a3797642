/* An image processor of transformers as chains of steps. What no chain reproduces is a mistake for
 * the config's parser. */
#ifndef HP_MODELS_PROCESSOR_H
#define HP_MODELS_PROCESSOR_H

#include "models/classes.h"
#include "models/pieces.h"

/* A model's preprocessing. It never changes, and lies in the arena of the parser that read it. */
typedef struct {
    /* The steps for every size, with their options. If `by_size`, they follow the pieces. */
    const char *chain;
    bool by_size;
    bool cuts_patches; /* the pieces end in rows of patches */

    /* These are for an image processor of transformers. */
    const hp_processor_class *class; /* NULL for another library */
    const char *settings;            /* its config with all overrides, as JSON */
    bool pillow;                     /* it is the PIL back end, and not torchvision's */
    bool pads_picture;               /* the chain pads its resized picture to a fixed size */
    bool pads_list;                  /* do_pad brings the pictures of a list to one size */
    bool grid_asked;                 /* return_row_col_info */
    double merge;                    /* merge_size */
} hp_model;

/* For a model that has its `class` and `pillow`: writes the steps to `chain`, and sets what the
 * config says of the rest. */
void hp_processor_write(hp_model *model, hp_config *config, hp_chain_text *chain);

/* Fills in `pieces`, which has its parser and room for one piece, for a picture of `size`. Returns
 * false if there are none, because one chain serves every size. */
bool hp_processor_cut(const hp_model *model, hp_config *config, hp_sides size, hp_pieces *pieces);

#endif
