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

/* Both series are summed, so that the loop has no branch and compilers can vectorise it. */
void hp_sines(double *angles, int64_t count, int quarters)
{
    /* M_PI_2 ends in three zero bits, so these multiples of it are exact. */
    const double rest_of_half_pi = 6.123233995736766e-17;
    for (int64_t at = 0; at < count; at++) {
        int whole = (int)(angles[at] * M_2_PI + copysign(0.5, angles[at]));
        double x = (angles[at] - whole * M_PI_2) - whole * rest_of_half_pi;
        double square = x * x, sine = series[0][TERMS - 1], cosine = series[1][TERMS - 1];
        for (int i = TERMS - 2; i >= 0; i--) {
            sine = sine * square + series[0][i];
            cosine = cosine * square + series[1][i];
        }
        double odd = (quarters + whole) & 1, sign = 1 - ((quarters + whole) & 2);
        angles[at] = sign * (odd != 0 ? 1 + square * cosine : x + x * square * sine);
    }
}
