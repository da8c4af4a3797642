/* Least squares: the straight line in each channel that best takes a guess's samples to the
 * target's. That is what leaves any mean and deviation out of the search. */
#ifndef HP_EXPLAIN_FIT_H
#define HP_EXPLAIN_FIT_H

#include "explain/target.h"

/* Sums over pixels, of the guess's samples x and the target's t. Starts zeroed. */
typedef struct {
    double count;
    double x[HP_COLOURS], xx[HP_COLOURS], t[HP_COLOURS], tt[HP_COLOURS];
    double xt[2][HP_COLOURS]; /* with x in RGB order, and in BGR order */
} hp_sums;

typedef struct {
    double slope, intercept;
    double low, high; /* about where the guess's samples lie */
} hp_line;

typedef struct {
    bool bgr;
    hp_line lines[HP_COLOURS]; /* by the target's channel */
    double unexplained;        /* the share of the target's variance that is left, from 0 to 1 */
    double residual;           /* the root mean square of what is left */
} hp_fit;

/* Adds the target's pixel at y, x, for which the guess has `guess`, in RGB order. */
static inline void hp_sums_add(hp_sums *sums, const hp_target *target, int64_t y, int64_t x,
                               const double guess[HP_COLOURS])
{
    sums->count++;
    for (int c = 0; c < target->channels; c++) {
        double t = hp_target_at(target, c, y, x);
        sums->x[c] += guess[c];
        sums->xx[c] += guess[c] * guess[c];
        sums->t[c] += t;
        sums->tt[c] += t * t;
        sums->xt[0][c] += guess[c] * t;
        sums->xt[1][c] += guess[target->channels - 1 - c] * t;
    }
}

/* The fit in the better order of channels. */
hp_fit hp_fit_of(const hp_sums *sums, int channels);

/* Whether one share of unexplained variance is lower than another by more than rounding. */
bool hp_fit_beats(double unexplained, double other);

#endif
