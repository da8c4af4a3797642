#include "plan/taps.h"

#include <math.h>
#include <string.h>

#include "plan/sine.h"

/* The inputs of one output, and their weights. */
typedef struct {
    int64_t first, count;
    double *weight;
} window;

/* fmin() and fmax() are calls, and planning counts in a small resize. */
HP_INLINE double within(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

HP_INLINE double keys(double x, double a)
{
    if (x < 1)
        return ((a + 2) * x - (a + 3)) * x * x + 1;
    return x < 2 ? (((x - 5) * x + 8) * x - 4) * a : 0;
}

enum { LONGEST_RADIUS = 3 };

static int radius(hp_filter_kind filter)
{
    return filter == HP_FILTER_LANCZOS ? LONGEST_RADIUS : filter == HP_FILTER_CUBIC ? 2 : 1;
}

/* Sines are far quicker many at a time. */
static void lanczos_at(double *x, int64_t count)
{
    enum { BATCH = 32 };
    for (; count > 0; count -= BATCH, x += BATCH) {
        const int64_t some = hp_min(count, BATCH);
        double angles[2 * BATCH], sines[2 * BATCH];
        for (int64_t k = 0; k < some; k++) {
            sines[2 * k] = angles[2 * k] = fabs(x[k]) * M_PI;
            sines[2 * k + 1] = angles[2 * k + 1] = fabs(x[k]) / 3 * M_PI;
        }
        hp_sines(sines, 2 * some, 0);
        for (int64_t k = 0; k < 2 * some; k++)
            sines[k] = angles[k] == 0 ? 1 : sines[k] / angles[k];
        for (int64_t k = 0; k < some; k++)
            x[k] = fabs(x[k]) < 3 ? sines[2 * k] * sines[2 * k + 1] : 0;
    }
}

/* Turns `count` distances from an output's centre into the filter's values there. */
HP_INLINE void filter_at(const hp_sampling *sampling, double *x, int64_t count)
{
    const double a = sampling->antialias ? -0.5 : -0.75;
    if (sampling->filter == HP_FILTER_LANCZOS)
        lanczos_at(x, count);
    else if (sampling->filter == HP_FILTER_CUBIC)
        for (int64_t k = 0; k < count; k++)
            x[k] = keys(fabs(x[k]), a);
    else
        for (int64_t k = 0; k < count; k++)
            x[k] = fabs(x[k]) < 1 ? 1 - fabs(x[k]) : 0;
}

static void area_window(const hp_sampling *sampling, int64_t output, window *taps)
{
    taps->first = output * sampling->in / sampling->out;
    taps->count = hp_div_up((output + 1) * sampling->in, sampling->out) - taps->first;
    for (int64_t k = 0; k < taps->count; k++)
        taps->weight[k] = 1.0 / (double)taps->count;
}

/* The operations are Pillow's, in its order, because --exact depends on their last bits. */
static void antialiased_window(const hp_sampling *sampling, int64_t output, window *taps)
{
    double widening = within(sampling->step, 1, INFINITY), narrowing = 1 / widening;
    double support = radius(sampling->filter) * widening;
    double centre = ((double)output + 0.5) * sampling->step;
    double last = (double)sampling->in - 1;
    taps->first = (int64_t)within(centre - support + 0.5, 0, last);
    taps->count = hp_max((int64_t)within(centre + support + 0.5, 0, last + 1) - taps->first, 1);
    for (int32_t k = 0; k < (int32_t)taps->count; k++)
        taps->weight[k] = ((double)((int32_t)taps->first + k) - centre + 0.5) * narrowing;
    filter_at(sampling, taps->weight, taps->count);
    double sum = 0;
    for (int64_t k = 0; k < taps->count; k++)
        sum += taps->weight[k];
    for (int64_t k = 0; k < taps->count; k++)
        taps->weight[k] = sum != 0 ? taps->weight[k] / sum : 1.0 / (double)taps->count;
}

/* Taps beyond an edge add their weight to the edge's, which keeps windows inside the input. */
static void interpolating_window(const hp_sampling *sampling, int64_t output, window *taps)
{
    int64_t last = sampling->in - 1;
    double position = ((double)output + 0.5) * sampling->step - 0.5;
    if (sampling->fp32_positions)
        position = fmaf((float)sampling->step, (float)output + 0.5f, -0.5f);
    if (sampling->align_corners)
        position = (double)(output * last) / (double)hp_max(sampling->out - 1, 1);
    position = within(position, -1, (double)last + 2);
    int reach = radius(sampling->filter);
    int64_t start = (int64_t)position - (position < 0) - reach + 1,
            end = start + 2 * (int64_t)reach;
    taps->first = hp_clamp(start, 0, last);
    taps->count = hp_clamp(end - 1, 0, last) - taps->first + 1;
    memset(taps->weight, 0, taps->count * sizeof *taps->weight);
    double values[2 * LONGEST_RADIUS] = {0};
    for (int64_t i = start; i < end; i++)
        values[i - start] = (double)i - position;
    filter_at(sampling, values, end - start);
    for (int64_t i = start; i < end; i++)
        taps->weight[hp_clamp(i, 0, last) - taps->first] += values[i - start];
}

/* Moves a window's weights from pixels onto the samples that a decoder made of them, in `to`.
 * The decoder's mean blurs, and so does giving all of a sample's pixels its value. Each has a
 * variance of (1 - 1 / factor^2) / 12 samples, which a second difference takes back. */
static void reduce_window(const hp_reduction *reduced, window *taps, double *to)
{
    int64_t factor = reduced->factor, start = taps->first + reduced->lead;
    int64_t first = hp_max(start / factor - 1, 0);
    int64_t end = hp_min((start + taps->count - 1) / factor + 2, hp_div_up(reduced->side, factor));
    memset(to, 0, (end - first) * sizeof *to);
    for (int64_t k = 0; k < taps->count; k++)
        to[(start + k) / factor - first] += taps->weight[k];
    double variance = (1 - 1.0 / (double)(factor * factor)) / 12, before = 0;
    for (int64_t k = 0; k < end - first; k++) {
        double after = k + 1 < end - first ? to[k + 1] - to[k] : 0;
        to[k] -= variance * (after - before);
        before = after;
    }
    *taps = (window){first, end - first, to};
}

/* No window of pixels is longer than this. */
static int64_t longest_window(const hp_sampling *sampling)
{
    double length = 2.0 * radius(sampling->filter);
    if (sampling->filter == HP_FILTER_AREA)
        length = (double)sampling->in / (double)sampling->out + 2;
    else if (sampling->antialias)
        length = length * fmax(sampling->step, 1) + 2;
    return (int64_t)fmin(length, (double)sampling->in);
}

bool hp_taps_alloc(hp_taps *taps, int64_t outputs, int64_t most, bool integer, hp_arena *arena,
                   hp_error *error)
{
    *taps = (hp_taps){.outputs = (int32_t)outputs, .taps = (int32_t)most};
    taps->first = hp_arena_zeroed(arena, hp_mul(outputs, most + 2), sizeof(int32_t), error);
    if (!taps->first)
        return false;
    taps->count = taps->first + outputs;
    void *weights = taps->count + outputs;
    if (integer)
        taps->fixed = weights;
    else
        taps->weight = weights;
    return true;
}

/* The weights of one output that are not 0, from the first to the last. */
static hp_range nonzero_weights(const hp_taps *taps, int64_t output)
{
    const float *weight = taps->weight + output * taps->taps;
    hp_range kept = {0, taps->count[output]};
    while (kept.end > 1 && weight[kept.end - 1] == 0)
        kept.end--;
    while (kept.first < kept.end - 1 && weight[kept.first] == 0)
        kept.first++;
    return kept;
}

/* Shrinks `taps` to the longest window. Zeros at the windows' ends are dropped where that
 * makes the longest shorter, as at whole-number ratios; elsewhere equal lengths are worth more. */
static void pack(hp_taps *taps)
{
    int64_t longest = 0, longest_trimmed = 0;
    bool in_order = true;
    hp_range before = {0, 0};
    for (int64_t i = 0; i < taps->outputs; i++) {
        hp_range kept = taps->weight ? nonzero_weights(taps, i) : (hp_range){0, taps->count[i]};
        hp_range inputs = {taps->first[i] + kept.first, taps->first[i] + kept.end};
        in_order &= inputs.first >= before.first && inputs.end >= before.end;
        before = inputs;
        longest = hp_max(longest, taps->count[i]);
        longest_trimmed = hp_max(longest_trimmed, kept.end - kept.first);
    }
    bool trim = in_order && longest_trimmed < longest;
    int64_t stride = trim ? longest_trimmed : longest;
    char *weights = taps->weight ? (char *)taps->weight : (char *)taps->fixed;
    for (int64_t i = 0; i < taps->outputs; i++) {
        hp_range kept = trim ? nonzero_weights(taps, i) : (hp_range){0, taps->count[i]};
        int64_t count = kept.end - kept.first;
        char *to = weights + 4 * i * stride;
        memmove(to, weights + 4 * (i * taps->taps + kept.first), 4 * count);
        memset(to + 4 * count, 0, 4 * (stride - count));
        taps->first[i] += (int32_t)kept.first;
        taps->count[i] = (int32_t)count;
    }
    taps->taps = (int32_t)stride;
}

/* `scratch` has room for the longest window of pixels, and after that for one of samples. */
HP_INLINE window window_of(const hp_sampling *sampling, int64_t output, double *scratch)
{
    window one = {.weight = scratch};
    if (sampling->filter == HP_FILTER_AREA)
        area_window(sampling, output, &one);
    else if (sampling->antialias)
        antialiased_window(sampling, output, &one);
    else
        interpolating_window(sampling, output, &one);
    if (sampling->reduced.factor)
        reduce_window(&sampling->reduced, &one, scratch + longest_window(sampling));
    return one;
}

/* The most fraction bits, up to Pillow's, with which a weight fits a signed 16-bit integer. */
static int torchvision_bits(double largest)
{
    int bits = HP_PILLOW_BITS;
    while (bits > 0 && largest * (1 << bits) + 0.5 >= 1 << 15)
        bits--;
    return bits;
}

/* Rounds to `bits` fraction bits, and states the result with Pillow's. That scales a sum and its
 * rounding alike, so Pillow's arithmetic serves any number of bits. */
static int32_t fixed_weight(double weight, int bits)
{
    int32_t rounded = (int32_t)(weight * (1 << bits) + copysign(0.5, weight));
    return rounded * (1 << (HP_PILLOW_BITS - bits));
}

/* Sets the taps of the first `outputs`, with `bits` if they are fixed. Returns the largest weight.
 */
static double fill(hp_taps *taps, const hp_sampling *sampling, int64_t outputs, int bits,
                   double *scratch)
{
    double largest = 0;
    for (int64_t i = 0; i < outputs; i++) {
        window one = window_of(sampling, i, scratch);
        taps->first[i] = (int32_t)one.first;
        taps->count[i] = (int32_t)one.count;
        for (int64_t k = 0, at = i * taps->taps; k < one.count; k++) {
            largest = one.weight[k] > largest ? one.weight[k] : largest;
            if (taps->fixed)
                taps->fixed[at + k] = fixed_weight(one.weight[k], bits);
            else
                taps->weight[at + k] = (float)one.weight[k];
        }
    }
    return largest;
}

typedef enum { FLOAT_WEIGHTS, PILLOW_WEIGHTS, TORCHVISION_WEIGHTS } weight_kind;

static bool make(hp_taps *taps, const hp_sampling *sampling, weight_kind kind, hp_arena *arena,
                 hp_error *error)
{
    int64_t pixels = longest_window(sampling), factor = sampling->reduced.factor;
    int64_t most = factor ? pixels / factor + 4 : pixels;
    bool integer = kind != FLOAT_WEIGHTS;
    double *scratch = hp_arena_alloc(arena, pixels + most, sizeof *scratch, error);
    if (!scratch || !hp_taps_alloc(taps, sampling->out, most, integer, arena, error))
        return false;
    if (kind == TORCHVISION_WEIGHTS) {
        /* The first window, which the edge cuts short, nearly always decides the bits. */
        int guess = torchvision_bits(fill(taps, sampling, 1, 0, scratch));
        int bits = torchvision_bits(fill(taps, sampling, sampling->out, guess, scratch));
        if (bits != guess)
            fill(taps, sampling, sampling->out, bits, scratch);
    } else {
        fill(taps, sampling, sampling->out, HP_PILLOW_BITS, scratch);
    }
    pack(taps);
    return true;
}

bool hp_taps_make(hp_taps *taps, const hp_sampling *sampling, hp_arena *arena, hp_error *error)
{
    if (sampling->in != sampling->out)
        return make(taps, sampling, FLOAT_WEIGHTS, arena, error);
    if (!hp_taps_alloc(taps, sampling->out, 1, false, arena, error))
        return false;
    taps->copies = true;
    for (int32_t i = 0; i < taps->outputs; i++) {
        taps->first[i] = i;
        taps->count[i] = 1;
        taps->weight[i] = 1;
    }
    return true;
}

bool hp_taps_make_pillow(hp_taps *taps, const hp_sampling *sampling, hp_arena *arena,
                         hp_error *error)
{
    return make(taps, sampling, PILLOW_WEIGHTS, arena, error);
}

bool hp_taps_make_torchvision(hp_taps *taps, const hp_sampling *sampling, hp_arena *arena,
                              hp_error *error)
{
    return make(taps, sampling, TORCHVISION_WEIGHTS, arena, error);
}

bool hp_taps_make_opencv(hp_taps *taps, int64_t in, int64_t out, hp_axis axis, hp_arena *arena,
                         hp_error *error)
{
    if (!hp_taps_alloc(taps, out, 2, true, arena, error))
        return false;
    double step = 1 / ((double)out / (double)in);
    for (int64_t i = 0; i < out; i++) {
        float position = (float)(((double)i + 0.5) * step - 0.5);
        int64_t before = (int64_t)floorf(position);
        bool at_edge = before < 0 || before >= in - 1;
        float t = at_edge && axis == HP_AXIS_W ? 0 : position - floorf(position);
        taps->first[i] = (int32_t)hp_clamp(before, 0, in - 1);
        taps->count[i] = at_edge ? 1 : 2;
        taps->fixed[2 * i] = (int32_t)rintf((1 - t) * (1 << HP_OPENCV_BITS));
        taps->fixed[2 * i + 1] = (int32_t)rintf(t * (1 << HP_OPENCV_BITS));
    }
    return true;
}
