#include "cpu/resize/estimate.h"

#include <math.h>

/* What one output's sum does to errors, for samples from 0 to 1. */
typedef struct {
    float gain;     /* it multiplies theirs by this at most */
    float rounding; /* and adds this many times 2^-24 of its own */
} error_growth;

/* Each FMA rounds a partial sum. A sum in blocks has smaller ones, which makes up for all its
 * additions of blocks but the last. */
static error_growth growth_of(const hp_taps *taps, int64_t output)
{
    const float *weight = taps->weight + output * taps->taps;
    error_growth growth = {0};
    for (int64_t k = 0; k < taps->count[output]; k++) {
        growth.gain += fabsf(weight[k]);
        growth.rounding += growth.gain;
    }
    growth.rounding += taps->count[output] > HP_BLOCK ? growth.gain : 0;
    return growth;
}

/* The scale at which the weights are rounded. Those of a triangle are whole numbers over their sum,
 * which rise by twice the number of outputs from tap to tap, so at that scale nothing is lost. */
static double choose_scale(const hp_taps *taps, const float *weight, float largest)
{
    double most = INT16_MAX / (double)largest, rise = (double)weight[1] - weight[0];
    double whole = rise > 1e-6 ? (double)(int64_t)(2.0 * taps->outputs / rise + 0.5) : 0;
    double first = weight[0] * whole, peak = largest * whole;
    bool exact = whole > 0 && whole <= most &&
                 fabs(first - rint(first)) + fabs(peak - rint(peak)) < 0.02 * whole / most;
    return exact ? whole : most;
}

static hp_estimate round_weights(const hp_taps *taps, int64_t y, error_growth across,
                                 int16_t *rounded)
{
    const float *weight = taps->weight + y * taps->taps;
    float largest = 0;
    for (int64_t k = 0; k < taps->count[y]; k++)
        largest = fabsf(weight[k]) > largest ? fabsf(weight[k]) : largest;
    double scale = choose_scale(taps, weight, largest), lost = 0, missed = 0;
    for (int64_t k = 0; k < taps->count[y]; k++) {
        double exact = weight[k] * scale;
        rounded[k] = (int16_t)(exact + copysign(0.5, exact));
        lost += exact - rounded[k];
        missed += fabs(exact - rounded[k]);
    }
    /* No sample is further than a half from 0.5, and the offset makes up for what that loses. The
     * plan rounds in its vertical sum, and both ways do in the horizontal one. Between them they
     * round five more times: in loading, converting, and scaling to levels. */
    error_growth down = growth_of(taps, y);
    double in_fp32 =
        (down.rounding + 5 * down.gain) * across.gain + 2 * down.gain * across.rounding;
    double error = 255 * (missed / 2 / scale * across.gain + in_fp32 * 0x1p-24) * 1.001;
    double offset = 255 * lost / 2 / scale;
    return (hp_estimate){rounded, (float)(1 / scale), (float)(offset - error),
                         (float)(offset + error)};
}

const hp_estimate *hp_estimates_make(const hp_resize_plan *resize, hp_arena *arena, hp_error *error)
{
    const int64_t outputs = resize->y.outputs, stride = resize->y.taps + 2;
    hp_estimate *rows = hp_arena_alloc(arena, outputs, sizeof *rows, error);
    int16_t *weights =
        rows ? hp_arena_zeroed(arena, outputs * stride + 1, sizeof *weights, error) : NULL;
    if (!weights)
        return NULL;
    error_growth across = {0};
    for (int64_t x = 0; x < resize->x.outputs; x++) {
        error_growth one = growth_of(&resize->x, x);
        across.gain = one.gain > across.gain ? one.gain : across.gain;
        across.rounding = one.rounding > across.rounding ? one.rounding : across.rounding;
    }
    for (int64_t y = 0; y < outputs; y++)
        rows[y] = round_weights(&resize->y, y, across, weights + 1 + y * stride);
    return rows;
}
