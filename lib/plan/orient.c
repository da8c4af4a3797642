#include "plan/orient.h"

#include "plan/remap.h"

static hp_reduction moved(hp_reduction axis, bool flipped)
{
    if (flipped && axis.factor)
        axis.lead = hp_round_up(axis.side, axis.factor) - axis.side;
    return axis;
}

static bool flips_columns(int orientation)
{
    return orientation == 2 || orientation == 3 || orientation >= 7;
}

static bool flips_rows(int orientation)
{
    return orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
}

hp_matrix hp_orient_matrix(int orientation, int64_t width, int64_t height)
{
    bool transposes = hp_orient_transposes(orientation);
    hp_matrix matrix = {.at[2][2] = 1};
    double *from_x = matrix.at[transposes], *from_y = matrix.at[!transposes];
    from_x[0] = flips_columns(orientation) ? -1 : 1;
    from_x[2] = flips_columns(orientation) ? (double)width : 0;
    from_y[1] = flips_rows(orientation) ? -1 : 1;
    from_y[2] = flips_rows(orientation) ? (double)height : 0;
    return matrix;
}

bool hp_orient_plan(hp_chain *chain, int orientation, hp_error *error)
{
    if (orientation == 1)
        return true;
    bool flip_columns = flips_columns(orientation), flip_rows = flips_rows(orientation);
    bool transposes = hp_orient_transposes(orientation);
    hp_reduction columns = moved(chain->reduced[HP_AXIS_W], flip_columns);
    hp_reduction rows = moved(chain->reduced[HP_AXIS_H], flip_rows);
    chain->reduced[HP_AXIS_W] = transposes ? rows : columns;
    chain->reduced[HP_AXIS_H] = transposes ? columns : rows;
    hp_shape shape = chain->tensor.shape;
    if (transposes) {
        hp_shape turned = {shape.n, shape.c, shape.d, shape.w, shape.h};
        hp_plan *plan =
            hp_chain_append(chain, HP_PLAN_TRANSPOSE, turned, chain->tensor.type, error);
        if (plan)
            plan->transpose = (hp_transpose_plan){flip_rows, flip_columns};
        return plan != NULL;
    }
    hp_remap_plan *remap = hp_remap_append(chain, shape, NULL, error);
    if (!remap)
        return false;
    for (int64_t x = 0; flip_columns && x < shape.w; x++)
        remap->index[HP_AXIS_W][x] = (int32_t)(shape.w - 1 - x);
    for (int64_t y = 0; flip_rows && y < shape.h; y++)
        remap->index[HP_AXIS_H][y] = (int32_t)(shape.h - 1 - y);
    return true;
}
