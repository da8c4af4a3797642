/* All that a command line asks for, short of which files. Read-only, and shared by every job. */
#ifndef HP_PIPELINE_RECIPE_H
#define HP_PIPELINE_RECIPE_H

#include "codecs/open.h"
#include "codecs/table.h"
#include "options/command.h"
#include "pipeline/engine.h"
#include "plan/chain.h"
#include "plan/channels.h"

typedef struct {
    uint64_t serial; /* see core/serial.h; its copies have the same */

    /* Loading */
    hp_read_options read; /* a job adds those that follow from the steps and the output */
    bool dtype_given;
    hp_type dtype;
    hp_channels channels;
    bool unscaled; /* implied by --indexed and --keep-type */
    bool orient, orient_tiff, straight_alpha, keep_type, keep_values;
    hp_values background; /* none, one, or red, green and blue */
    bool fast_decode;     /* only if the first step is one for hp_resize_takes_reduced */

    const hp_step *steps;
    int step_count;
    bool only_moves;          /* every step does, and loading changes no sample */
    const hp_dims *fill_dims; /* if not NULL there is no input, and the first step is a fill */

    /* Storing */
    const hp_codec *format; /* NULL where it follows each input's */
    hp_write_options write;
    int depth;         /* 8, 16, or 0 for the format's default */
    bool makes_tensor; /* the chain is meant to give floats, so an image that can holds them */
    hp_layout layout;
    bool batch_axis, squeeze;
    bool drop_extras; /* a replaced input may lose what it holds besides its picture */
    bool digest;      /* jobs work out that of their output */
    bool strict;      /* a warning fails the job */

    hp_engine engine;
} hp_recipe;

/* The number that stands for white in a --value for a picture of bytes. */
static inline float hp_recipe_white(const hp_recipe *recipe)
{
    return recipe->unscaled ? UINT8_MAX : 1;
}

/* Reads the options of steps/shared_options.h. The steps, the output's format and the engine are
 * left to fill in. A mistake goes to the command's parser. */
hp_recipe hp_recipe_of(const hp_command *command);

/* Builds the command's steps, once its presets have been expanded. Their side inputs are not yet
 * loaded. Returns false if the command's parser has failed. */
bool hp_recipe_add_steps(hp_recipe *recipe, const hp_command *command);

/* HP_BIT of each type, apart from the opaque ones that cannot hold every border of the steps. */
unsigned hp_recipe_border_types(const hp_recipe *recipe);

#endif
