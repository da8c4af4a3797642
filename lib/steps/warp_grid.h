/* The warp-grid step. */
#ifndef HP_STEPS_WARP_GRID_H
#define HP_STEPS_WARP_GRID_H

#include "options/grammar.h"

typedef enum {
    HP_WARP_GRID, /* these three read `field` */
    HP_WARP_MAP,
    HP_WARP_FLOW,
    HP_WARP_AFFINE, /* these three read `numbers` and `size` */
    HP_WARP_HOMOGRAPHY,
    HP_WARP_ROTATE,
    HP_WARP_LENS, /* reads `numbers`, in OpenCV's order */
} hp_warp_source;

typedef struct {
    hp_warp_source source;
    hp_array field;
    double numbers[9];
    int64_t size[2]; /* zeros for the input's */
    int taps;        /* 1 nearest, 2 linear, 4 cubic */
    hp_border border;
    bool align_corners;
    hp_values value;
} hp_warp_options;

extern const hp_verb hp_warp_grid_step;

/* Appends the step to the chain. `options` is an hp_warp_options. */
bool hp_warp_plan_step(hp_chain *chain, const void *options, hp_error *error);

/* The inverse of a homography, up to scale. False if it is singular. */
bool hp_homography_invert(const double numbers[9], double inverse[3][3]);

#endif
