#include "reference.h"

#include <math.h>

ref_tensor ref_make(test_pool *pool, hp_shape shape)
{
    return (ref_tensor){shape, pool_alloc(pool, hp_shape_count(&shape), sizeof(ref_sample))};
}

ref_sample *ref_at(const ref_tensor *tensor, test_place at)
{
    const hp_shape *s = &tensor->shape;
    return &tensor->samples[(((at.n * s->c + at.c) * s->d + at.z) * s->h + at.y) * s->w + at.x];
}

int64_t *ref_coordinate(test_place *place, hp_axis axis)
{
    int64_t *const fields[] = {&place->x, &place->y, &place->z, &place->c, &place->n};
    return fields[axis];
}

static double in_channel(const ref_tensor *tensor, test_place at, int64_t channel)
{
    at.c = channel;
    return ref_at(tensor, at)->value;
}

double ref_largest(const ref_tensor *tensor)
{
    double largest = 0;
    for (int64_t i = hp_shape_count(&tensor->shape); i-- > 0;)
        largest = fmax(largest, fabs(tensor->samples[i].value));
    return largest;
}

double ref_half(double value)
{
    if (!isfinite(value) || value == 0)
        return value;
    double step = ldexp(1, (int)hp_max(ilogb(value), -14) - 10);
    double half = rint(value / step) * step;
    return fabs(half) > 65504 ? half * INFINITY : half;
}

double ref_quantize(double value, double range, double largest)
{
    float level = (float)value * (float)range;
    return level > 0 ? fmin(rintf(level), largest) : 0;
}

int64_t ref_border(hp_border border, int64_t index, int64_t size)
{
    if (border == HP_BORDER_CONSTANT)
        return index >= 0 && index < size ? index : -1;
    if (border == HP_BORDER_REPLICATE || size == 1)
        return hp_clamp(index, 0, size - 1);
    if (border == HP_BORDER_CIRCULAR)
        return (index % size + size) % size;
    /* Between two mirrors, every other image is backwards. */
    bool repeats_edge = border == HP_BORDER_SYMMETRIC;
    int64_t span = repeats_edge ? size : size - 1;
    int64_t distance = index >= 0 ? index : -index - repeats_edge;
    return distance / span % 2 ? size - 1 - distance % span : distance % span;
}

double ref_per_channel(hp_values values, int64_t channel, double otherwise)
{
    return values.count ? (float)values.at[values.count > 1 ? channel : 0] : otherwise;
}

double ref_keys(double distance, double a)
{
    double x = fabs(distance), square = x * x, cube = square * x;
    if (x <= 1)
        return (a + 2) * cube - (a + 3) * square + 1;
    return x < 2 ? a * cube - 5 * a * square + 8 * a * x - 4 * a : 0;
}

uint64_t ref_threefry(uint64_t key, uint64_t counter)
{
    static const int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
    uint32_t k[3] = {(uint32_t)key, (uint32_t)(key >> 32)};
    k[2] = 0x1bd11bda ^ k[0] ^ k[1];
    uint32_t x0 = (uint32_t)counter + k[0], x1 = (uint32_t)(counter >> 32) + k[1];
    for (int round = 1; round <= 20; round++) {
        int by = rotations[(round - 1) % 8];
        x0 += x1;
        x1 = (x1 << by | x1 >> (32 - by)) ^ x0;
        if (round % 4 == 0) {
            x0 += k[round / 4 % 3];
            x1 += k[(round / 4 + 1) % 3] + round / 4;
        }
    }
    return (uint64_t)x1 << 32 | x0;
}

ref_tensor ref_load(test_case *test)
{
    hp_type type = test->input.tensor.type;
    float range = test->start.unscaled ? 1 : type == HP_U8 ? 255 : type == HP_U16 ? 65535 : 1;
    ref_tensor out = ref_make(&test->pool, test->input.tensor.shape);
    FOR_EACH_PLACE (at, out.shape) {
        float value = (float)view_get(&test->input, at) / range;
        ref_at(&out, at)->value = test->start.dtype == HP_F16 ? ref_half(value) : value;
    }
    return out;
}

static ref_tensor pad(test_case *test, hp_pad_options options, ref_tensor in)
{
    hp_shape shape = in.shape;
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_D; axis++) {
        int64_t *side = hp_shape_axis(&shape, axis), extra = 0;
        if (options.rule != HP_PAD_AMOUNTS && axis != HP_AXIS_D) {
            while ((*side + extra) % options.size[axis])
                extra++;
            options.before[axis] = options.top_left ? 0 : extra / 2;
            options.after[axis] = extra - options.before[axis];
        }
        *side += options.before[axis] + options.after[axis];
    }
    ref_tensor out = ref_make(&test->pool, shape);
    bool wraps = options.border == HP_BORDER_CIRCULAR;
    FOR_EACH_PLACE (at, shape) {
        test_place from = at;
        for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_D; axis++) {
            int64_t first = wraps ? hp_max(-options.before[axis], 0) : 0;
            int64_t end =
                *hp_shape_axis(&in.shape, axis) + (wraps ? hp_min(options.after[axis], 0) : 0);
            int64_t *index = ref_coordinate(&from, axis);
            *index = first +
                     ref_border(options.border, *index - options.before[axis] - first, end - first);
        }
        bool outside = from.x < 0 || from.y < 0 || from.z < 0;
        ref_at(&out, at)->value =
            outside ? ref_per_channel(options.value, at.c, 0) : ref_at(&in, from)->value;
    }
    return out;
}

static int64_t half_to_even(int64_t twice)
{
    return twice / 2 + (twice % 4 == 3);
}

static ref_tensor crop(test_case *test, const hp_crop_options *options, ref_tensor in)
{
    hp_pad_options amounts = {0};
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++) {
        int64_t spare = *hp_shape_axis(&in.shape, axis) - options->size[axis];
        amounts.before[axis] = -(options->placed ? options->at[axis] : half_to_even(spare));
        amounts.after[axis] = -spare - amounts.before[axis];
    }
    return pad(test, amounts, in);
}

static ref_tensor flip(test_case *test, const hp_flip_options *options, ref_tensor in)
{
    ref_tensor out = ref_make(&test->pool, in.shape);
    hp_axis axis = options->vertical ? HP_AXIS_H : HP_AXIS_W;
    FOR_EACH_PLACE (at, in.shape) {
        test_place to = at;
        *ref_coordinate(&to, axis) =
            *hp_shape_axis(&in.shape, axis) - 1 - *ref_coordinate(&at, axis);
        *ref_at(&out, to) = *ref_at(&in, at);
    }
    return out;
}

static ref_tensor patchify(test_case *test, const hp_patches_plan *plan, ref_tensor in)
{
    int64_t p = plan->size, m = plan->merge, down = in.shape.h / p, across = in.shape.w / p;
    hp_shape shape = {in.shape.n, 1, 1, down * across, in.shape.c * plan->repeat * p * p};
    ref_tensor out = ref_make(&test->pool, shape);
    FOR_EACH_PLACE (at, in.shape) {
        int64_t i = at.y / p, j = at.x / p;
        int64_t row = ((i / m * (across / m) + j / m) * m + i % m) * m + j % m;
        for (int64_t t = 0; t < plan->repeat; t++) {
            int64_t column = ((at.c * plan->repeat + t) * p + at.y % p) * p + at.x % p;
            *ref_at(&out, (test_place){at.n, 0, 0, row, column}) = *ref_at(&in, at);
        }
    }
    return out;
}

static ref_tensor orient(test_case *test, int orientation, ref_tensor in)
{
    /* EXIF names the sides of the upright picture where the stored row 0 and column 0 belong. */
    static const char *const sides[] = {"", "TL", "TR", "BR", "BL", "LT", "RT", "RB", "LB"};
    hp_shape shape = in.shape;
    if (orientation >= 5)
        shape.w = in.shape.h, shape.h = in.shape.w;
    ref_tensor out = ref_make(&test->pool, shape);
    FOR_EACH_PLACE (at, shape) {
        test_place from = at;
        for (int i = 0; i < 2; i++) {
            char side = sides[orientation][i];
            *(i == 0 ? &from.y : &from.x) = side == 'T'   ? at.y
                                            : side == 'B' ? shape.h - 1 - at.y
                                            : side == 'L' ? at.x
                                                          : shape.w - 1 - at.x;
        }
        *ref_at(&out, at) = *ref_at(&in, from);
    }
    return out;
}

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

static ref_tensor channels(test_case *test, hp_channels to, ref_tensor in)
{
    hp_shape shape = in.shape;
    shape.c = to == HP_CHANNELS_GRAY ? 1 : to == HP_CHANNELS_RGBA ? 4 : 3;
    double opaque = !test->start.unscaled ? 1 : test->input.tensor.type == HP_U16 ? 65535 : 255;
    ref_tensor out = ref_make(&test->pool, shape);
    FOR_EACH_PLACE (at, shape) {
        ref_sample *sample = ref_at(&out, at);
        if (at.c == 3)
            sample->value = in.shape.c % 2 ? opaque : in_channel(&in, at, in.shape.c - 1);
        else if (in.shape.c < 3)
            sample->value = in_channel(&in, at, 0);
        else if (to == HP_CHANNELS_GRAY)
            *sample = luma(test, &in, at);
        else
            sample->value = in_channel(&in, at, to == HP_CHANNELS_BGR ? 2 - at.c : at.c);
    }
    return out;
}

static ref_tensor normalize(test_case *test, const hp_normalize_options *options, ref_tensor in)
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
                double term = options->matrix.at[at.c * in.shape.c + c] * in_channel(&in, at, c);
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

static ref_tensor combine(test_case *test, const hp_combine_options *options, ref_tensor in)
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

static ref_tensor convert(const hp_convert_options *options, ref_tensor in)
{
    FOR_EACH_PLACE (at, in.shape) {
        double *value = &ref_at(&in, at)->value;
        if (options->clip && fabs(*value) > 65504)
            *value = copysign(65504, *value);
    }
    return in;
}

static ref_tensor fill(const hp_fill_plan *plan, ref_tensor out)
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

static ref_tensor flatten(test_case *test, ref_tensor in)
{
    hp_shape shape = in.shape;
    shape.c--;
    double white = test->start.unscaled ? 255 : 1;
    ref_tensor out = ref_make(&test->pool, shape);
    FOR_EACH_PLACE (at, shape) {
        double cover = fmin(fmax(in_channel(&in, at, shape.c) / white, 0), 1);
        double colour = ref_at(&in, at)->value;
        *ref_at(&out, at) = (ref_sample){colour * cover + white * (1 - cover),
                                         REF_BOUND * fmax(fabs(colour), white)};
    }
    return out;
}

static double to_linear(double x)
{
    return x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4);
}

static double to_srgb(double x)
{
    return x <= 0.0031308 ? x * 12.92 : 1.055 * pow(x, 1 / 2.4) - 0.055;
}

/* Dividing by alpha and the sRGB curve both magnify the blend's error, and its slack with it. */
static void unblend(ref_sample *sample, const ref_sample *alpha, bool linear)
{
    if (alpha && fabs(alpha->value) <= 2 * alpha->slack && alpha->value != 0) {
        sample->slack = INFINITY;
    } else if (alpha && alpha->value > 0) {
        sample->value /= alpha->value;
        sample->slack = (sample->slack + fabs(sample->value) * alpha->slack) / alpha->value;
    } else if (alpha) {
        /* Weights that are all but 0 may leave an alpha of just over 0 in fp32. */
        *sample = (ref_sample){0, alpha->value == 0 && alpha->slack > 0 ? INFINITY : 0};
    }
    if (linear && isfinite(sample->slack)) {
        double value = to_srgb(sample->value);
        double spread = fmax(to_srgb(sample->value + sample->slack) - value,
                             value - to_srgb(sample->value - sample->slack));
        *sample = (ref_sample){value, spread + REF_BOUND * fabs(value)};
    }
}

static ref_tensor blend(test_case *test, const test_step *step, ref_tensor in)
{
    bool warp = step->family == FAMILY_WARP, linear = !warp && step->resize.linear;
    bool blends = warp ? step->warp.taps > 1 : step->resize.mode > HP_RESIZE_NEAREST_EXACT;
    bool weighted = blends && test->start.alpha && !test->start.straight_alpha;
    int64_t colours = in.shape.c - test->start.alpha;
    ref_tensor prepared = ref_make(&test->pool, in.shape);
    FOR_EACH_PLACE (at, in.shape) {
        double value = ref_at(&in, at)->value;
        if (at.c < colours)
            value =
                (linear ? to_linear(value) : value) * (weighted ? in_channel(&in, at, colours) : 1);
        ref_at(&prepared, at)->value = value;
    }
    double *constant = pool_alloc(&test->pool, in.shape.c, sizeof *constant);
    for (int64_t c = 0; warp && c < in.shape.c; c++)
        constant[c] = ref_per_channel(step->warp.value, c, 0) *
                      (weighted && c < colours ? ref_per_channel(step->warp.value, colours, 0) : 1);

    ref_tensor out = warp ? ref_warp(test, &step->warp, prepared, constant)
                          : ref_resize(test, &step->resize, prepared);
    if (out.samples == prepared.samples) /* nothing was resized, so nothing was blended */
        return in;
    FOR_EACH_PLACE (at, out.shape) {
        test_place alpha = {at.n, colours, at.z, at.y, at.x};
        ref_sample cover = weighted ? *ref_at(&out, alpha) : (ref_sample){0};
        if (at.c < colours)
            unblend(ref_at(&out, at), weighted ? &cover : NULL, linear);
    }
    return out;
}

/* The mean of the samples that are not holes. No weight is negative, so it is as exact as any
 * blend. */
static ref_sample mean_of_known(ref_sample sum, double weight, double largest)
{
    double least = 1.0 / 1024;
    if (fabs(weight - least) < REF_BOUND * least)
        return (ref_sample){0, INFINITY};
    return (ref_sample){weight < least ? NAN : sum.value / weight, REF_BOUND * largest};
}

static ref_tensor resize_field(test_case *test, const hp_resize_options *resize, ref_tensor in)
{
    const hp_field_options *field = &resize->field;
    double hole = test->start.dtype == HP_F16 ? ref_half(field->ignored) : field->ignored;
    ref_tensor known = ref_make(&test->pool, in.shape), weights = ref_make(&test->pool, in.shape);
    FOR_EACH_PLACE (at, in.shape) {
        double value = ref_at(&in, at)->value;
        bool is_hole = field->ignores && (isnan(hole) ? isnan(value) : value == hole);
        ref_at(&known, at)->value = is_hole ? 0 : value;
        ref_at(&weights, at)->value = !is_hole;
    }
    double largest = ref_largest(&known);
    ref_tensor out = ref_resize(test, resize, known);
    if (out.samples == known.samples)
        return in;
    weights = ref_resize(test, resize, weights);
    double ratios[] = {(double)out.shape.w / (double)in.shape.w,
                       (double)out.shape.h / (double)in.shape.h};
    FOR_EACH_PLACE (at, out.shape) {
        ref_sample *sample = ref_at(&out, at);
        if (field->ignores)
            *sample = mean_of_known(*sample, ref_at(&weights, at)->value, largest);
        if (isnan(sample->value))
            *sample = (ref_sample){hole};
        else if (field->vectors && at.c < 2)
            *sample = (ref_sample){sample->value * ratios[at.c],
                                   fmax(sample->slack, REF_BOUND * largest) * ratios[at.c]};
    }
    return out;
}

ref_tensor ref_step(test_case *test)
{
    const test_step *step = &test->steps[0];
    ref_tensor in = ref_load(test);
    switch (step->family) {
    case FAMILY_PAD:
        return pad(test, step->pad, in);
    case FAMILY_CROP:
        return crop(test, &step->crop, in);
    case FAMILY_FLIP:
        return flip(test, &step->flip, in);
    case FAMILY_PATCHIFY:
        return patchify(test, &step->patches, in);
    case FAMILY_TILE:
        return ref_tile(test, &step->tile, in);
    case FAMILY_STITCH:
        return ref_stitch(test, &step->stitch, in);
    case FAMILY_FIELD:
        return resize_field(test, &step->resize, in);
    case FAMILY_NORMALIZE:
        return normalize(test, &step->normalize, in);
    case FAMILY_COMBINE:
        return combine(test, &step->combine, in);
    case FAMILY_CONVERT:
        return convert(&step->convert, in);
    case FAMILY_ORIENT:
        return orient(test, step->orientation, in);
    case FAMILY_CHANNELS:
        return channels(test, step->channels, in);
    case FAMILY_FILL:
        return fill(&step->fill, in);
    case FAMILY_FLATTEN:
        return flatten(test, in);
    default:
        return blend(test, step, in);
    }
}
