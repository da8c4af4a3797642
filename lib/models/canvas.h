/* The rules by which processors choose a grid of tiles for a picture, and fit it into that. */
#ifndef HP_MODELS_CANVAS_H
#define HP_MODELS_CANVAS_H

#include <stdbool.h>

#include "core/sides.h"

enum { HP_MAX_TILES = 1024 };

/* The grids to choose from. */
typedef struct {
    hp_sides tile;
    int least, most; /* tiles in all, up to HP_MAX_TILES */
    int most_along;  /* tiles along one side */
} hp_grids;

/* The grid whose ratio is nearest to the picture's. Of equally near ones, a larger one wins while
 * the picture would fill over half of it. `tied`, if not NULL, is set if the choice depended on the
 * order of two grids with as many tiles. */
hp_sides hp_grid_nearest_ratio(const hp_grids *grids, hp_sides in, bool *tied);

/* The grid that enlarges the picture least, or with `largest` most; or else the one that shrinks it
 * least. Of those it is the smallest. With `single`, scales are rounded to fp32. */
hp_sides hp_grid_nearest_scale(const hp_grids *grids, hp_sides in, bool largest, bool single);

/* Whether `canvas` keeps more of the picture's pixels than `best`, or as many in a smaller area. */
bool hp_canvas_is_better(hp_sides canvas, hp_sides best, hp_sides in);

/* The largest size of the picture's shape inside `box`, whose other side `whole` rounds. */
hp_sides hp_canvas_fit(hp_sides in, hp_sides box, double (*whole)(double));

/* The size whose long side is `side`, with the other from their quotient, rounded down. */
hp_sides hp_canvas_long_side(hp_sides in, double side);

#endif
