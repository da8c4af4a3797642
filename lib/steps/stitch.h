/* The stitch step. */
#ifndef HP_STEPS_STITCH_H
#define HP_STEPS_STITCH_H

#include "options/grammar.h"

/* What becomes of an overlap. The last is for labels: the tile with the nearest centre wins. */
typedef enum { HP_STITCH_MEAN, HP_STITCH_LINEAR, HP_STITCH_NEAREST } hp_stitch_blend;

typedef struct {
    int64_t size[2], overlap[2]; /* by hp_axis; the size is the whole picture's */
    hp_stitch_blend blend;
} hp_stitch_options;

extern const hp_verb hp_stitch_step;

/* Whether it blends tiles of that shape. Otherwise it only moves their samples. */
bool hp_stitch_blends(const hp_stitch_options *stitch, hp_shape tiles);

/* Appends the step to the chain. `options` is an hp_stitch_options. */
bool hp_stitch_plan_step(hp_chain *chain, const void *options, hp_error *error);

#endif
