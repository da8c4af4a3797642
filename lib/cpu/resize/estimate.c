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

/* What rounding took from an output's weights, which are multiplied by `scale`. */
typedef struct {
    double scale;
    double lost, missed; /* the sum of the differences, and of their magnitudes */
} rounding;

static void count_loss(rounding *self, float weight, int32_t rounded)
{
    self->lost += weight * self->scale - rounded;
    self->missed += fabs(weight * self->scale - rounded);
}

static int32_t nearest(double value)
{
    return (int32_t)(value + copysign(0.5, value));
}

static rounding round_weights(const hp_taps *taps, int64_t y, int16_t *rounded)
{
    const float *weight = taps->weight + y * taps->taps;
    float largest = 0;
    for (int64_t k = 0; k < taps->count[y]; k++)
        largest = fabsf(weight[k]) > largest ? fabsf(weight[k]) : largest;
    rounding made = {INT16_MAX / (double)largest};
    for (int64_t k = 0; k < taps->count[y]; k++) {
        rounded[k] = (int16_t)nearest(weight[k] * made.scale);
        count_loss(&made, weight[k], rounded[k]);
    }
    return made;
}

/* The input row at which output y's falling ramp ends. There is one for -1 and -2 too. */
static int64_t ramp_end(const hp_taps *taps, int64_t y)
{
    return y < 0 ? taps->first[y + 2] : taps->first[y] + taps->count[y];
}

/* Returns false if the weights are not those of two ramps. */
static bool fit_ramps(const hp_taps *taps, int64_t y, hp_ramps *ramps, rounding *made)
{
    const float *weight = taps->weight + y * taps->taps;
    const int64_t count = taps->count[y], start = ramp_end(taps, y - 2) - taps->first[y];
    const int64_t split = ramp_end(taps, y - 1) - taps->first[y];
    if (split < 1 || split > count || split < start ||
        hp_max(split - start, count - split) > HP_RAMP_ROWS)
        return false;
    float slope = 0;
    for (int64_t k = 1; k < count; k++)
        slope = fabsf(weight[k] - weight[k - 1]) > slope ? fabsf(weight[k] - weight[k - 1]) : slope;
    /* The weights are whole numbers over their sum, and rise by twice the number of outputs from
     * row to row. So at a multiple of that step nothing is lost. */
    const double top = fabsf(weight[split - 1]) + fabsf(weight[count - 1]) + slope;
    const int32_t most = slope > 0 ? (int32_t)(INT16_MAX * (double)slope / top) : 0;
    const int32_t step = most < 2 * taps->outputs ? most : most - most % (2 * taps->outputs);
    if (step == 0)
        return false;
    *made = (rounding){step / (double)slope};
    const int32_t rising = nearest(weight[split - 1] * made->scale) + step;
    const int32_t falling = nearest(weight[count - 1] * made->scale) - step;
    *ramps = (hp_ramps){(int32_t)hp_max(start, 0),
                        (int32_t)split,
                        {(int16_t)rising, (int16_t)-step},
                        {(int16_t)falling, (int16_t)step}};
    for (int64_t k = hp_min(start, 0); k < count; k++) {
        const int16_t *ramp = k < split ? ramps->rising : ramps->falling;
        const int32_t rounded = ramp[0] + ramp[1] * (int32_t)((k < split ? split : count) - k);
        count_loss(made, k < 0 ? 0 : weight[k], k < start ? 0 : rounded);
    }
    return made->missed <= (double)count && made->scale * 255 < INT32_MAX / 2;
}

/* No sample is further than a half from 0.5, and the offset makes up for what that loses. The plan
 * rounds in its vertical sum, and both ways do in the horizontal one. Between them they round five
 * more times: in loading, converting, and scaling to levels. */
static void set_bounds(hp_estimate *row, rounding made, error_growth down, error_growth across)
{
    double in_fp32 =
        (down.rounding + 5 * down.gain) * across.gain + 2 * down.gain * across.rounding;
    double error = 255 * (made.missed / 2 / made.scale * across.gain + in_fp32 * 0x1p-24) * 1.001;
    double offset = 255 * made.lost / 2 / made.scale;
    row->unit = (float)(1 / made.scale);
    row->lowest = (float)(offset - error);
    row->highest = (float)(offset + error);
}

const hp_estimate *hp_estimates_make(const hp_resize_plan *resize, hp_arena *arena, hp_error *error)
{
    const int64_t outputs = resize->y.outputs, stride = resize->y.taps + 2;
    hp_estimate *rows = hp_arena_zeroed(arena, outputs, sizeof *rows, error);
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
    bool ramps = outputs > 1;
    for (int64_t y = 0; ramps && y < outputs; y++) {
        rounding made;
        ramps = fit_ramps(&resize->y, y, &rows[y].ramps, &made);
        if (ramps)
            set_bounds(&rows[y], made, growth_of(&resize->y, y), across);
    }
    for (int64_t y = 0; !ramps && y < outputs; y++) {
        int16_t *rounded = weights + 1 + y * stride;
        rows[y].rounded = rounded;
        set_bounds(&rows[y], round_weights(&resize->y, y, rounded), growth_of(&resize->y, y),
                   across);
    }
    return rows;
}
