/* The crop step. */
#ifndef HP_STEPS_CROP_H
#define HP_STEPS_CROP_H

#include "options/grammar.h"

typedef struct {
    int64_t size[2], at[2]; /* by hp_axis */
    bool placed;            /* else the window is centred */
    bool round_down;        /* else half of the spare pixels is rounded with ties to even */
} hp_crop_options;

extern const hp_verb hp_crop_step;

/* Appends the step to the chain. `options` is an hp_crop_options. The crop moves back through the
 * plans before it, each of which then computes only what the window needs. */
bool hp_crop_plan_step(hp_chain *chain, const void *options, hp_error *error);

#endif
