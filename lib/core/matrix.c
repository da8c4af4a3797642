#include "core/matrix.h"

#include <math.h>

bool hp_matrix_exists(const hp_matrix *matrix)
{
    const double *last = matrix->at[2];
    return last[0] != 0 || last[1] != 0 || last[2] != 0;
}

bool hp_matrix_is_affine(const hp_matrix *matrix)
{
    const double *last = matrix->at[2];
    return last[0] == 0 && last[1] == 0 && last[2] == 1;
}

/* Any multiple of a matrix is the same map. This picks the one that ends in 1, if there is one. */
static hp_matrix tidied(hp_matrix matrix)
{
    double last = matrix.at[2][2] != 0 ? matrix.at[2][2] : 1;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            /* Adding 0 turns -0 into 0. */
            matrix.at[row][column] = matrix.at[row][column] / last + 0.0;
            if (!isfinite(matrix.at[row][column]))
                return (hp_matrix){0};
        }
    }
    return matrix;
}

bool hp_matrix_is_identity(const hp_matrix *matrix)
{
    for (int i = 0; i < 9; i++)
        if (matrix->at[i / 3][i % 3] != (i / 3 == i % 3))
            return false;
    return true;
}

hp_matrix hp_matrix_then(const hp_matrix *first, const hp_matrix *second)
{
    hp_matrix product = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            for (int i = 0; i < 3; i++)
                product.at[row][column] += second->at[row][i] * first->at[i][column];
    return tidied(product);
}

hp_matrix hp_matrix_inverse(const hp_matrix *matrix)
{
    /* The adjugate is a multiple of the inverse. */
    hp_matrix adjugate;
    double determinant = 0;
    for (int row = 0; row < 3; row++) {
        const double *next = matrix->at[(row + 1) % 3], *last = matrix->at[(row + 2) % 3];
        for (int column = 0; column < 3; column++) {
            int left = (column + 1) % 3, right = (column + 2) % 3;
            adjugate.at[column][row] = next[left] * last[right] - next[right] * last[left];
        }
    }
    for (int i = 0; i < 3; i++)
        determinant += matrix->at[0][i] * adjugate.at[i][0];
    return determinant != 0 ? tidied(adjugate) : (hp_matrix){0};
}

hp_position hp_matrix_apply(const hp_matrix *matrix, hp_position position)
{
    double to[3];
    for (int row = 0; row < 3; row++) {
        const double *at = matrix->at[row];
        to[row] = at[0] * position.x + at[1] * position.y + at[2];
    }
    return (hp_position){to[0] / to[2], to[1] / to[2]};
}
