#include "explain/fit.h"

#include <math.h>

#define NOISE 1e-11 /* of the sums, in proportion */

bool hp_fit_beats(double unexplained, double other)
{
    return unexplained < other - NOISE;
}

static hp_fit fit_in_order(const hp_sums *sums, int channels, bool bgr)
{
    hp_fit fit = {.bgr = bgr};
    double n = sums->count, left = 0, total = 0;
    for (int c = 0; c < channels; c++) {
        int from = bgr ? channels - 1 - c : c;
        double mean_x = sums->x[from] / n, mean_t = sums->t[c] / n;
        double variance_x = sums->xx[from] / n - mean_x * mean_x;
        double variance_t = sums->tt[c] / n - mean_t * mean_t;
        double covariance = sums->xt[bgr][c] / n - mean_x * mean_t;
        bool flat_x = variance_x <= NOISE, flat_t = variance_t <= NOISE * mean_t * mean_t;
        /* No deviation gives a slope of 0, and a flat guess leaves the slope open. */
        double slope = flat_x || flat_t || covariance == 0 ? 1 : covariance / variance_x;
        variance_x = flat_x ? 0 : variance_x;
        variance_t = flat_t ? 0 : variance_t;
        double spread = 2 * sqrt(variance_x);
        double rest = flat_x || flat_t ? variance_t + variance_x : variance_t - slope * covariance;
        fit.lines[c] = (hp_line){slope, mean_t - slope * mean_x, mean_x - spread, mean_x + spread};
        left += fmax(rest, 0);
        total += fmax(rest, variance_t);
    }
    fit.unexplained = total > 0 ? left / total : 0;
    fit.residual = sqrt(left / channels);
    return fit;
}

hp_fit hp_fit_of(const hp_sums *sums, int channels)
{
    hp_fit rgb = fit_in_order(sums, channels, false), bgr = fit_in_order(sums, channels, true);
    return hp_fit_beats(bgr.unexplained, rgb.unexplained) ? bgr : rgb;
}
