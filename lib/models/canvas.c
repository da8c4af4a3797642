#include "models/canvas.h"

/* Steps `grid`, which starts as zeros, through the grids by their number of tiles and then by their
 * columns. Returns false after the last. */
static bool next_grid(const hp_grids *grids, hp_sides *grid)
{
    int tiles = (int)(grid->w * grid->h), columns = (int)grid->w + 1;
    for (tiles = tiles ? tiles : grids->least; tiles <= grids->most; tiles++, columns = 1) {
        for (; columns <= tiles && columns <= grids->most_along; columns++) {
            int rows = tiles / columns;
            if (rows * columns == tiles && rows <= grids->most_along) {
                *grid = (hp_sides){columns, rows};
                return true;
            }
        }
    }
    return false;
}

hp_sides hp_grid_nearest_ratio(const hp_grids *grids, hp_sides in, bool *tied)
{
    hp_sides best = {1, 1};
    double least = INFINITY;
    bool by_order = false;
    for (hp_sides grid = {0}; next_grid(grids, &grid);) {
        double distance = fabs(in.w / in.h - grid.w / grid.h);
        bool fills = in.w * in.h > 0.5 * grids->tile.h * grids->tile.w * grid.w * grid.h;
        bool rival = distance == least && grid.w * grid.h == best.w * best.h;
        by_order |= rival;
        if (distance < least || (distance == least && fills)) {
            by_order = rival;
            least = distance;
            best = grid;
        }
    }
    if (tied)
        *tied = by_order;
    return best;
}

hp_sides hp_grid_nearest_scale(const hp_grids *grids, hp_sides in, bool largest, bool single)
{
    hp_sides best = {1, 1};
    double chosen = 0;
    for (hp_sides grid = {0}; next_grid(grids, &grid);) {
        double scale = fmin(grid.w * grids->tile.w / in.w, grid.h * grids->tile.h / in.h);
        scale = single ? (float)scale : scale;
        if (chosen < 1 || largest ? scale > chosen : scale >= 1 && scale < chosen) {
            chosen = scale;
            best = grid;
        }
    }
    return best;
}

static double kept_pixels(hp_sides canvas, hp_sides in)
{
    double scale = fmin(canvas.w / in.w, canvas.h / in.h);
    return fmin(floor(in.w * scale) * floor(in.h * scale), in.w * in.h);
}

bool hp_canvas_is_better(hp_sides canvas, hp_sides best, hp_sides in)
{
    double gain = kept_pixels(canvas, in) - kept_pixels(best, in);
    return gain > 0 || (gain == 0 && canvas.w * canvas.h < best.w * best.h);
}

hp_sides hp_canvas_fit(hp_sides in, hp_sides box, double (*whole)(double))
{
    double x = box.w / in.w, y = box.h / in.h;
    return hp_sides_at_least(x < y ? (hp_sides){box.w, fmin(whole(in.h * x), box.h)}
                                   : (hp_sides){fmin(whole(in.w * y), box.w), box.h},
                             1);
}

hp_sides hp_canvas_long_side(hp_sides in, double side)
{
    double ratio = in.w / in.h;
    return in.w >= in.h ? (hp_sides){side, floor(side / ratio)}
                        : (hp_sides){floor(side * ratio), side};
}
