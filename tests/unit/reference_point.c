/* The steps that work on each pixel alone. */
#include <math.h>

#include "reference.h"

static ref_sample luma(const test_case *test, const ref_tensor *in, test_place at)
{
    double rgb[3], bytes[3];
    for (at.c = 0; at.c < 3; at.c++) {
        rgb[at.c] = ref_at(in, at)->value;
        bytes[at.c] = view_get(&test->input, at);
    }
    if (test->input.tensor.type != HP_U8)
        return (ref_sample){0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2],
                            REF_BOUND * fmax(fabs(rgb[0]), fmax(fabs(rgb[1]), fabs(rgb[2])))};
    double level = floor((19595 * bytes[0] + 38470 * bytes[1] + 7471 * bytes[2]) / 65536 + 0.5);
    return (ref_sample){(float)level / (test->start.unscaled ? 1.0f : 255.0f)};
}

ref_tensor ref_channels(test_case *test, hp_channels to, ref_tensor in)
{
    hp_shape shape = in.shape;
    shape.c = to == HP_CHANNELS_GRAY ? 1 : to == HP_CHANNELS_RGBA ? 4 : 3;
    double opaque = !test->start.unscaled ? 1 : test->input.tensor.type == HP_U16 ? 65535 : 255;
    ref_tensor out = ref_make(&test->pool, shape);
    FOR_EACH_PLACE (at, shape) {
        ref_sample *sample = ref_at(&out, at);
        if (at.c == 3)
            sample->value = in.shape.c % 2 ? opaque : ref_in_channel(&in, at, in.shape.c - 1);
        else if (in.shape.c < 3)
            sample->value = ref_in_channel(&in, at, 0);
        else if (to == HP_CHANNELS_GRAY)
            *sample = luma(test, &in, at);
        else
            sample->value = ref_in_channel(&in, at, to == HP_CHANNELS_BGR ? 2 - at.c : at.c);
    }
    return out;
}

ref_tensor ref_normalize(test_case *test, const hp_normalize_options *options, ref_tensor in)
{
    hp_shape shape = in.shape;
    if (options->matrix.count)
        shape.c = options->matrix_rows;
    ref_tensor out = ref_make(&test->pool, shape);
    FOR_EACH_PLACE (at, shape) {
        float mean = (float)ref_per_channel(options->mean, at.c, 0);
        float std = (float)ref_per_channel(options->std, at.c, 1);
        ref_sample *sample = ref_at(&out, at);
        if (options->matrix.count) {
            double sum = -mean, magnitude = fabsf(mean);
            for (int64_t c = 0; c < in.shape.c; c++) {
                double term =
                    options->matrix.at[at.c * in.shape.c + c] * ref_in_channel(&in, at, c);
                sum += term;
                magnitude += fabs(term);
            }
            *sample = (ref_sample){sum / std, REF_BOUND * magnitude / fabsf(std)};
        } else {
            sample->value = ((float)ref_at(&in, at)->value - mean) / std;
        }
        if (options->clamp && !isnan(sample->value))
            sample->value = fmin(fmax(sample->value, (float)options->low), (float)options->high);
    }
    return out;
}

static float operand_at(const test_case *test, const hp_array *with, test_place at)
{
    int rank = test->start.rank, count = 0;
    int64_t index[5];
    if (rank >= 4)
        index[count++] = at.n;
    if (rank >= 3 && !test->start.channels_last)
        index[count++] = at.c;
    if (rank == 5)
        index[count++] = at.z;
    index[count++] = at.y;
    index[count++] = at.x;
    if (count < rank)
        index[count++] = at.c;
    int64_t offset = 0, stride = 1;
    for (int i = with->dims.rank; i-- > 0 && count-- > 0; stride *= with->dims.size[i])
        offset += index[count] % with->dims.size[i] * stride;
    return with->data[offset];
}

ref_tensor ref_combine(test_case *test, const hp_combine_options *options, ref_tensor in)
{
    FOR_EACH_PLACE (at, in.shape) {
        float x = (float)ref_at(&in, at)->value, y = operand_at(test, &options->with, at);
        float least = isunordered(x, y) ? NAN : fminf(x, y);
        float most = isunordered(x, y) ? NAN : fmaxf(x, y);
        float results[] = {x + y, x - y,        x * y,        x / y, least,
                           most,  isless(x, y), isless(y, x), x == y};
        ref_at(&in, at)->value = results[options->op];
    }
    return in;
}

ref_tensor ref_convert(const hp_convert_options *options, ref_tensor in)
{
    FOR_EACH_PLACE (at, in.shape) {
        double *value = &ref_at(&in, at)->value;
        if (options->clip && fabs(*value) > 65504)
            *value = copysign(65504, *value);
    }
    return in;
}

ref_tensor ref_fill(const hp_fill_plan *plan, ref_tensor out)
{
    double span = 2.0 * plan->half_span, slack = 0x1p-22 * (fabsf(plan->start) + span);
    for (int64_t i = hp_shape_count(&out.shape); i-- > 0;) {
        double value = plan->start + span * ((uint32_t)ref_threefry(plan->seed, i) >> 8) * 0x1p-24;
        out.samples[i] = plan->constant
                             ? (ref_sample){plan->start}
                             : (ref_sample){fmin(fmax(value, plan->lowest), plan->highest), slack};
    }
    return out;
}

ref_tensor ref_flatten(test_case *test, ref_tensor in)
{
    hp_shape shape = in.shape;
    shape.c--;
    double white = test->start.unscaled ? 255 : 1;
    ref_tensor out = ref_make(&test->pool, shape);
    FOR_EACH_PLACE (at, shape) {
        double cover = fmin(fmax(ref_in_channel(&in, at, shape.c) / white, 0), 1);
        double colour = ref_at(&in, at)->value;
        *ref_at(&out, at) = (ref_sample){colour * cover + white * (1 - cover),
                                         REF_BOUND * fmax(fabs(colour), white)};
    }
    return out;
}
