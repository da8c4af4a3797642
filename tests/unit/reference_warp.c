/* warp-grid, a sample and a tap at a time. */
#include <math.h>

#include "reference.h"

static bool is_channels_last(const hp_warp_options *warp)
{
    const hp_dims *dims = &warp->field.dims;
    return warp->source == HP_WARP_GRID || dims->size[dims->rank - 1] == 2;
}

static hp_shape output_shape(const hp_warp_options *warp, hp_shape in)
{
    if (warp->source > HP_WARP_FLOW)
        return warp->size[0] ? (hp_shape){in.n, in.c, 1, warp->size[1], warp->size[0]} : in;
    const hp_dims *dims = &warp->field.dims;
    const int64_t *width = &dims->size[dims->rank - 1 - is_channels_last(warp)];
    return (hp_shape){in.n, in.c, dims->rank == 5 ? width[-2] : 1, width[-1], width[0]};
}

static double field_at(const hp_warp_options *warp, hp_shape out, test_place at, hp_axis axis)
{
    const hp_dims *dims = &warp->field.dims;
    int64_t axes = dims->rank == 5 ? 3 : 2, pixels = out.d * out.h * out.w;
    int64_t item = dims->rank > 3 ? at.n % dims->size[0] : 0;
    int64_t pixel = (at.z * out.h + at.y) * out.w + at.x;
    return warp->field.data[item * axes * pixels +
                            (is_channels_last(warp) ? pixel * axes + axis : axis * pixels + pixel)];
}

static double to_pixels(const hp_warp_options *warp, double unit, int64_t side)
{
    double size = (double)side;
    return warp->align_corners ? (unit + 1) * (size - 1) / 2 : ((unit + 1) * size - 1) / 2;
}

static double to_unit(const hp_warp_options *warp, int64_t pixel, int64_t side)
{
    if (warp->align_corners)
        return side > 1 ? 2.0 * (double)pixel / (double)(side - 1) - 1 : 0;
    return (2.0 * (double)pixel + 1) / (double)side - 1;
}

/* Solves the two linear equations that say where the homography sends a position. */
static double unproject(const double *m, double x, double y, hp_axis axis)
{
    double a = m[0] - x * m[6], b = m[1] - x * m[7], e = x * m[8] - m[2];
    double c = m[3] - y * m[6], d = m[4] - y * m[7], f = y * m[8] - m[5];
    return (axis == HP_AXIS_W ? e * d - b * f : a * f - e * c) / (a * d - b * c);
}

/* As OpenCV's manual has it, under initUndistortRectifyMap. */
static double distort(const double *lens, double u, double v, hp_axis axis)
{
    double fx = lens[0], fy = lens[1], cx = lens[2], cy = lens[3];
    double k1 = lens[4], k2 = lens[5], p1 = lens[6], p2 = lens[7], k3 = lens[8];
    double x = (u - cx) / fx, y = (v - cy) / fy, r = hypot(x, y);
    double gain = 1 + k1 * pow(r, 2) + k2 * pow(r, 4) + k3 * pow(r, 6);
    return axis == HP_AXIS_W ? (x * gain + 2 * p1 * x * y + p2 * (r * r + 2 * x * x)) * fx + cx
                             : (y * gain + p1 * (r * r + 2 * y * y) + 2 * p2 * x * y) * fy + cy;
}

static double position_of(const hp_warp_options *warp, hp_shape in, hp_shape out, test_place at,
                          hp_axis axis)
{
    int64_t side = *hp_shape_axis(&in, axis);
    const double *numbers = warp->numbers;
    double x = (double)at.x, y = (double)at.y;
    if (warp->source <= HP_WARP_FLOW) {
        double value = field_at(warp, out, at, axis);
        if (warp->source == HP_WARP_FLOW)
            return fabs(value) > 1e9 ? NAN : value + (axis == HP_AXIS_W ? x : y);
        return warp->source == HP_WARP_MAP ? value : to_pixels(warp, value, side);
    }
    if (warp->source == HP_WARP_HOMOGRAPHY)
        return unproject(numbers, x, y, axis);
    if (warp->source == HP_WARP_LENS)
        return distort(numbers, x, y, axis);
    if (warp->source == HP_WARP_AFFINE) {
        const double *row = &numbers[3 * axis];
        return to_pixels(warp,
                         row[0] * to_unit(warp, at.x, out.w) + row[1] * to_unit(warp, at.y, out.h) +
                             row[2],
                         side);
    }
    /* With y pointing down, turning the picture counter-clockwise turns its sources clockwise. */
    double right = x - (double)(out.w - 1) / 2, down = y - (double)(out.h - 1) / 2;
    double angle = atan2(down, right) + numbers[0] * M_PI / 180;
    return (double)(side - 1) / 2 + hypot(right, down) * (axis == HP_AXIS_W ? cos : sin)(angle);
}

typedef struct {
    int count;
    int64_t index[4];
    double weight[4];
} ref_taps;

static ref_taps find_taps(const hp_warp_options *warp, double position, int64_t side)
{
    ref_taps taps = {warp->taps};
    double first = warp->taps == 1 ? rint(position) : floor(position) - (warp->taps == 4);
    for (int k = 0; k < warp->taps; k++) {
        double distance = first + k - position;
        taps.index[k] = ref_border(warp->border, (int64_t)first + k, side);
        taps.weight[k] = warp->taps == 1   ? 1
                         : warp->taps == 2 ? 1 - fabs(distance)
                                           : ref_keys(distance, -0.75);
    }
    return taps;
}

static double interpolate(const ref_tensor *in, const ref_taps taps[3], test_place at,
                          double constant)
{
    double sum = -0.0;
    hp_shape counts = {1, 1, taps[2].count, taps[1].count, taps[0].count};
    FOR_EACH_PLACE (k, counts) {
        at.x = taps[0].index[k.x];
        at.y = taps[1].index[k.y];
        at.z = taps[2].index[k.z];
        double sample = at.x < 0 || at.y < 0 || at.z < 0 ? constant : ref_at(in, at)->value;
        sum += taps[0].weight[k.x] * taps[1].weight[k.y] * taps[2].weight[k.z] * sample;
    }
    return sum;
}

/* Where double's own rounding decides: at a transform's ties, and near a homography's horizon. */
static bool is_undecided(const hp_warp_options *warp, double position)
{
    if (warp->source == HP_WARP_HOMOGRAPHY && fabs(position) > 1e5)
        return true;
    return warp->source > HP_WARP_FLOW && warp->taps == 1 &&
           fabs(position - floor(position) - 0.5) < 1e-7;
}

ref_tensor ref_warp(test_case *test, const hp_warp_options *warp, ref_tensor in,
                    const double *constant)
{
    ref_tensor out = ref_make(&test->pool, output_shape(warp, in.shape));
    double largest = ref_largest(&in);
    for (int64_t c = 0; c < in.shape.c; c++)
        largest = fmax(largest, fabs(constant[c]));
    hp_shape pixels = out.shape;
    pixels.c = 1;
    FOR_EACH_PLACE (pixel, pixels) {
        ref_taps taps[3] = {[HP_AXIS_D] = {1, {0}, {1}}};
        bool valid = true, undecided = false;
        for (int axis = 0; axis < (test->start.rank == 5 ? 3 : 2); axis++) {
            double position = position_of(warp, in.shape, out.shape, pixel, axis);
            valid &= fabs(position) <= 1e9;
            undecided |= is_undecided(warp, position);
            if (valid)
                taps[axis] = find_taps(warp, position, *hp_shape_axis(&in.shape, axis));
        }
        for (test_place at = pixel; at.c < in.shape.c; at.c++) {
            ref_sample *sample = ref_at(&out, at);
            sample->value = valid ? interpolate(&in, taps, at, constant[at.c]) : constant[at.c];
            sample->slack = undecided ? INFINITY : warp->taps > 1 ? REF_BOUND * largest : 0;
        }
    }
    return out;
}
