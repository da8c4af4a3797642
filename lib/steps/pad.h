/* The pad step. */
#ifndef HP_STEPS_PAD_H
#define HP_STEPS_PAD_H

#include "options/grammar.h"

#define HP_PAD_MAX INT64_C(1000000000) /* amounts are within plus or minus this */

typedef struct {
    enum { HP_PAD_AMOUNTS, HP_PAD_TO, HP_PAD_AT_LEAST, HP_PAD_MULTIPLE } rule;
    int64_t before[3], after[3]; /* by hp_axis; negative amounts crop */
    int64_t size[2];             /* the size to reach, or the multiple on each axis */
    bool top_left;               /* else the image is centred */
    bool round_up;               /* a centred image has the odd pixel before it, not after */
    hp_border border;
    hp_values value;
} hp_pad_options;

extern const hp_verb hp_pad_step;

/* Appends the step to the chain. `options` is an hp_pad_options. */
bool hp_pad_plan_step(hp_chain *chain, const void *options, hp_error *error);

#endif
