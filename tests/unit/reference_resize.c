/* resize, an axis and an output at a time. */
#include <math.h>
#include <string.h>

#include "reference.h"

typedef struct {
    const hp_resize_options *options;
    hp_axis axis;
    int64_t in, out;
    double step;
    double one; /* the whole number that stands for a weight of 1, or 0 if weights are real */
} ref_axis;

/* The taps of one output. Their indices may lie past an edge, which then repeats. */
typedef struct {
    int64_t first, count;
    double *weight;
} ref_window;

static double scale_of(const hp_resize_options *options, hp_axis axis)
{
    return options->scales == 1          ? options->scale[0]
           : (int)axis < options->scales ? options->scale[axis]
                                         : 1;
}

static hp_shape output_shape(const hp_resize_options *options, hp_shape in, bool volume)
{
    const int64_t *size = options->size;
    hp_shape out = {in.n, in.c, size[2] ? size[2] : in.d, size[1], size[0]};
    double across = (double)size[0] / (double)in.w, down = (double)size[1] / (double)in.h;
    if (options->rule == HP_SIZE_SCALE) {
        out.w = (int64_t)floor((double)in.w * scale_of(options, HP_AXIS_W));
        out.h = (int64_t)floor((double)in.h * scale_of(options, HP_AXIS_H));
        out.d = volume ? (int64_t)floor((double)in.d * scale_of(options, HP_AXIS_D)) : 1;
    } else if (options->rule == HP_SIZE_SHORT) {
        out.w = size[0] * in.w / hp_min(in.w, in.h);
        out.h = size[0] * in.h / hp_min(in.w, in.h);
    } else if (options->rule != HP_SIZE_GIVEN) {
        double ratio = (options->rule == HP_SIZE_FIT) == (across < down) ? across : down;
        out.w = llrint((double)in.w * ratio);
        out.h = llrint((double)in.h * ratio);
    } else if (size[0] == 0) {
        out.w = llrint((double)(in.w * size[1]) / (double)in.h);
    } else if (size[1] == 0) {
        out.h = llrint((double)(in.h * size[0]) / (double)in.w);
    }
    out = (hp_shape){in.n, in.c, hp_max(out.d, 1), hp_max(out.h, 1), hp_max(out.w, 1)};
    return options->no_enlarge && (out.w > in.w || out.h > in.h) ? in : out;
}

static int radius_of(hp_resize_mode mode)
{
    return mode == HP_RESIZE_LANCZOS ? 3 : mode == HP_RESIZE_BICUBIC ? 2 : 1;
}

static double kernel(hp_resize_mode mode, double x, double a)
{
    if (mode == HP_RESIZE_BICUBIC)
        return ref_keys(x, a);
    if (mode != HP_RESIZE_LANCZOS)
        return fmax(1 - fabs(x), 0);
    if (x == 0 || fabs(x) >= 3)
        return x == 0;
    return 3 * sin(M_PI * x) * sin(M_PI * x / 3) / (M_PI * M_PI * x * x);
}

static void antialiased(const ref_axis *axis, int64_t d, ref_window *window)
{
    hp_resize_mode mode = axis->options->mode;
    double centre = ((double)d + 0.5) * axis->step, f = fmax(axis->step, 1), sum = 0;
    int64_t end = hp_min((int64_t)floor(centre + radius_of(mode) * f + 0.5), axis->in);
    window->first = hp_max((int64_t)floor(centre - radius_of(mode) * f + 0.5), 0);
    window->count = end - window->first;
    for (int64_t k = 0; k < window->count; k++)
        sum += window->weight[k] =
            kernel(mode, ((double)(window->first + k) + 0.5 - centre) / f, -0.5);
    for (int64_t k = 0; k < window->count; k++) {
        window->weight[k] /= sum;
        if (axis->one != 0)
            window->weight[k] = round(window->weight[k] * axis->one);
    }
}

static void interpolating(const ref_axis *axis, int64_t d, ref_window *window)
{
    hp_resize_mode mode = axis->options->mode;
    double position = ((double)d + 0.5) * axis->step - 0.5;
    if (axis->options->align_corners)
        position = d ? (double)d * (double)(axis->in - 1) / (double)(axis->out - 1) : 0;
    window->first = (int64_t)floor(position) + 1 - radius_of(mode);
    window->count = 2 * radius_of(mode);
    for (int64_t k = 0; k < window->count; k++)
        window->weight[k] = kernel(mode, (double)(window->first + k) - position, -0.75);
}

static void like_opencv(const ref_axis *axis, int64_t d, ref_window *window)
{
    float position =
        (float)(((double)d + 0.5) * (1 / ((double)axis->out / (double)axis->in)) - 0.5);
    float t = position - floorf(position);
    window->first = (int64_t)floorf(position);
    window->count = 2;
    if (axis->axis == HP_AXIS_W && (window->first < 0 || window->first + 1 >= axis->in))
        t = 0;
    window->weight[0] = rintf((1 - t) * 2048);
    window->weight[1] = rintf(t * 2048);
}

static void find_window(const ref_axis *axis, int64_t d, ref_window *window)
{
    hp_resize_mode mode = axis->options->mode;
    if (axis->options->arithmetic == HP_LIKE_OPENCV) {
        like_opencv(axis, d, window);
    } else if (mode == HP_RESIZE_NEAREST_EXACT && axis->options->arithmetic == HP_LIKE_PILLOW) {
        double position = 0.5 * axis->step;
        for (int64_t i = 0; i < d; i++)
            position += axis->step;
        window->first = (int64_t)floor(position);
        window->count = 1;
        window->weight[0] = 1;
    } else if (mode <= HP_RESIZE_NEAREST_EXACT) {
        float centre = (float)d + (mode == HP_RESIZE_NEAREST ? 0 : 0.5f);
        window->first = (int64_t)floorf(centre * (float)axis->step);
        window->count = 1;
        window->weight[0] = 1;
    } else if (mode == HP_RESIZE_AREA) {
        window->first = d * axis->in / axis->out;
        window->count = ((d + 1) * axis->in - 1) / axis->out + 1 - window->first;
        for (int64_t k = 0; k < window->count; k++)
            window->weight[k] = 1 / (double)window->count;
    } else {
        (axis->options->antialias ? antialiased : interpolating)(axis, d, window);
    }
}

/* Doubles hold the integers of --exact exactly, and floor() stands for a shift. */
static double sum_window(const ref_axis *axis, const ref_window *window, const ref_tensor *in,
                         test_place at)
{
    hp_arithmetic arithmetic = axis->options->arithmetic;
    bool truncates = arithmetic == HP_LIKE_OPENCV && axis->axis == HP_AXIS_H;
    double sum = -0.0;
    int64_t *index = ref_coordinate(&at, axis->axis);
    for (int64_t k = 0; k < window->count; k++) {
        *index = hp_clamp(window->first + k, 0, axis->in - 1);
        double sample = ref_at(in, at)->value, weight = window->weight[k];
        sum += truncates ? floor(weight * floor(sample / 16) / 65536) : weight * sample;
    }
    if (axis->one != 0)
        return fmin(fmax(floor((sum + axis->one / 2) / axis->one), 0), 255);
    return truncates ? floor((sum + 2) / 4) : sum;
}

static double torchvision_one(const ref_axis *axis, ref_window *window)
{
    double one = 0x1p22;
    for (int64_t d = 0; d < axis->out; d++) {
        find_window(axis, d, window);
        for (int64_t k = 0; k < window->count; k++)
            while (round(window->weight[k] * one) > INT16_MAX)
                one /= 2;
    }
    return one;
}

static ref_tensor resize_axis(test_pool *pool, const hp_resize_options *options, ref_tensor in,
                              hp_shape goal, hp_axis along)
{
    hp_shape shape = in.shape, lines = in.shape;
    ref_axis axis = {options, along, *hp_shape_axis(&shape, along), *hp_shape_axis(&goal, along)};
    if (axis.in == axis.out && options->arithmetic != HP_LIKE_OPENCV)
        return in;
    bool by_factor = options->rule == HP_SIZE_SCALE && !options->recompute_scale &&
                     options->arithmetic == HP_LIKE_PYTORCH;
    axis.step = by_factor ? 1 / scale_of(options, along) : (double)axis.in / (double)axis.out;
    *hp_shape_axis(&shape, along) = axis.out;
    *hp_shape_axis(&lines, along) = 1;
    ref_tensor out = ref_make(pool, shape);
    ref_window window = {.weight = pool_alloc(pool, axis.in + 4, sizeof *window.weight)};
    if (options->arithmetic == HP_LIKE_TORCHVISION)
        axis.one = torchvision_one(&axis, &window);
    else if (options->arithmetic == HP_LIKE_PILLOW && options->mode != HP_RESIZE_NEAREST_EXACT)
        axis.one = 0x1p22;
    for (int64_t d = 0; d < axis.out; d++) {
        find_window(&axis, d, &window);
        FOR_EACH_PLACE (line, lines) {
            test_place at = line;
            *ref_coordinate(&at, along) = d;
            ref_at(&out, at)->value = sum_window(&axis, &window, &in, at);
        }
    }
    return out;
}

static ref_tensor resize_exact(test_case *test, const hp_resize_options *resize, ref_tensor in,
                               hp_shape goal)
{
    float range = test->start.unscaled ? 1 : 255;
    ref_tensor out = ref_make(&test->pool, in.shape);
    FOR_EACH_PLACE (at, in.shape)
        ref_at(&out, at)->value = ref_quantize(ref_at(&in, at)->value, range, 255);
    bool tall = resize->arithmetic == HP_LIKE_PILLOW && in.shape.h > 100 * in.shape.w &&
                goal.h < in.shape.h;
    out = resize_axis(&test->pool, resize, out, goal, tall ? HP_AXIS_H : HP_AXIS_W);
    out = resize_axis(&test->pool, resize, out, goal, tall ? HP_AXIS_W : HP_AXIS_H);
    FOR_EACH_PLACE (at, goal)
        ref_at(&out, at)->value = (float)ref_at(&out, at)->value / range;
    return out;
}

ref_tensor ref_resize(test_case *test, const hp_resize_options *resize, ref_tensor in)
{
    hp_shape goal = output_shape(resize, in.shape, test->start.rank == 5);
    if (resize->arithmetic != HP_LIKE_PYTORCH && resize->mode != HP_RESIZE_NEAREST_EXACT)
        return resize_exact(test, resize, in, goal);
    if (memcmp(&goal, &in.shape, sizeof goal) == 0)
        return in;
    double slack = resize->mode > HP_RESIZE_NEAREST_EXACT ? REF_BOUND * ref_largest(&in) : 0;
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_D; axis++)
        in = resize_axis(&test->pool, resize, in, goal, axis);
    FOR_EACH_PLACE (at, goal)
        ref_at(&in, at)->slack = slack;
    return in;
}
