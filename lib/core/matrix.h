/* Maps of the plane, as 3x3 matrices. Positions in a picture are in pixels, with x to the right and
 * y down, and the pixels' corners at whole numbers. */
#ifndef HP_CORE_MATRIX_H
#define HP_CORE_MATRIX_H

#include <stdbool.h>

/* Takes (x, y) to (u / w, v / w), where (u, v, w) is the matrix times the column (x, y, 1). All
 * zeros stand for no map at all, and a product with that is none either. */
typedef struct {
    double at[3][3]; /* by row, then column */
} hp_matrix;

typedef struct {
    double x, y;
} hp_position;

#define HP_IDENTITY ((hp_matrix){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}})

bool hp_matrix_exists(const hp_matrix *matrix);

/* Whether it exists and keeps parallel lines parallel. Its last row is then 0, 0, 1. */
bool hp_matrix_is_affine(const hp_matrix *matrix);

bool hp_matrix_is_identity(const hp_matrix *matrix);

/* The map that does `first` and then `second`. */
hp_matrix hp_matrix_then(const hp_matrix *first, const hp_matrix *second);

/* The map that undoes it, or none if it flattens the plane. */
hp_matrix hp_matrix_inverse(const hp_matrix *matrix);

hp_position hp_matrix_apply(const hp_matrix *matrix, hp_position position);

#endif
