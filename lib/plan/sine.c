#include "plan/sine.h"

#include <math.h>

enum { TERMS = 8 };

/* The Taylor series of (sin x - x) / x^3 and of (cos x - 1) / x^2, in powers of x^2. Up to an
 * eighth of a turn, what they leave out is under 3e-18. */
static const double series[2][TERMS] = {
    {-1 / 6.0, 1 / 120.0, -1 / 5040.0, 1 / 362880.0, -1 / 39916800.0, 1 / 6227020800.0,
     -1 / 1307674368000.0, 1 / 355687428096000.0},
    {-1 / 2.0, 1 / 24.0, -1 / 720.0, 1 / 40320.0, -1 / 3628800.0, 1 / 479001600.0,
     -1 / 87178291200.0, 1 / 20922789888000.0},
};

double hp_sine(double radians, int quarters)
{
    /* M_PI_2 ends in three zero bits, so these multiples of it are exact. */
    const double rest_of_half_pi = 6.123233995736766e-17;
    int whole = (int)(radians * M_2_PI + (radians < 0 ? -0.5 : 0.5));
    double x = (radians - whole * M_PI_2) - whole * rest_of_half_pi;
    unsigned quadrant = (unsigned)quarters + (unsigned)whole;

    const double *terms = series[quadrant & 1];
    double square = x * x, sum = terms[TERMS - 1];
    for (int i = TERMS - 2; i >= 0; i--)
        sum = sum * square + terms[i];
    double first = quadrant & 1 ? 1 : x, value = first + first * square * sum;
    return quadrant & 2 ? -value : value;
}
