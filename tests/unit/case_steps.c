/* Random options for each step, within what the command line accepts. */
#include <float.h>
#include <math.h>

#include "cases.h"

enum { MOST_SAMPLES = 60000 }; /* of a result, unless its input was larger */
enum { MOST_TILES = 48 };

float wild_draw(test_random *random)
{
    static const float wild[] = {
        NAN,      INFINITY, 0,        FLT_TRUE_MIN, 1e-40f, FLT_MIN,    0x1p-25f,
        0x1p-24f, 3e-6f,    65504.0f, 65519.996f,   65520,  0x1.002p0f, FLT_MAX,
    };
    float value = RANDOM_PICK(random, wild);
    return random_one_in(random, 2) ? value : -value;
}

void sides_draw(test_random *random, hp_shape *shape)
{
    static const int widest[] = {4, 20, 40, 70, 70, 150, 300, 1500};
    int64_t area = 16000 / (shape->n * shape->c * shape->d) + 1;
    int limit = RANDOM_PICK(random, widest);
    shape->w = random_int(random, 1, hp_min(limit, area));
    if (random_one_in(random, 8))
        shape->w = hp_round_up(shape->w, 16);
    limit = random_one_in(random, 4) ? 150 : 20;
    shape->h = random_int(random, 1, hp_clamp(area / shape->w, 1, limit));
}

static bool is_small(hp_shape out, hp_shape in)
{
    return hp_shape_count(&out) <= hp_max(MOST_SAMPLES, hp_shape_count(&in));
}

static hp_values draw_values(test_case *test, int64_t count, double low, double high)
{
    double *values = pool_alloc(&test->pool, count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = random_real(&test->pool.random, low, high);
    return (hp_values){values, (int)count};
}

/* None, one, or one per channel. */
static hp_values draw_per_channel(test_case *test, int64_t channels, double low, double high)
{
    int64_t counts[] = {0, 1, channels};
    return draw_values(test, RANDOM_PICK(&test->pool.random, counts), low, high);
}

/* Some constants can be stored as integers, and some force floats. */
static hp_values draw_constant(test_case *test)
{
    static const double levels[] = {114.0 / 255, 1, 7, -0.0};
    if (random_one_in(&test->pool.random, 3))
        return (hp_values){&RANDOM_PICK(&test->pool.random, levels), 1};
    return draw_per_channel(test, test->chain.tensor.shape.c,
                            test->chain.description.alpha ? 0 : -1, 1);
}

static void draw_pad(test_case *test, hp_pad_options *pad)
{
    test_random *random = &test->pool.random;
    hp_shape in = test->chain.tensor.shape, out;
    pad->border = random_int(random, HP_BORDER_CONSTANT, HP_BORDER_CIRCULAR);
    if (pad->border == HP_BORDER_CONSTANT)
        pad->value = draw_constant(test);
    if (random_one_in(random, 5)) {
        pad->rule = random_one_in(random, 2) ? HP_PAD_TO : HP_PAD_MULTIPLE;
        pad->top_left = random_one_in(random, 2);
        pad->size[0] = random_int(random, 1, 9) + (pad->rule == HP_PAD_TO ? in.w - 1 : 0);
        pad->size[1] = random_int(random, 1, 5) + (pad->rule == HP_PAD_TO ? in.h - 1 : 0);
        return;
    }
    for (bool valid = false; !valid;) {
        out = in;
        valid = true;
        for (int axis = 0; axis < (test->chain.rank == 5 ? 3 : 2); axis++) {
            int64_t *side = hp_shape_axis(&out, axis);
            int most = random_one_in(random, 3) ? 40 : 3;
            int64_t before = pad->before[axis] = random_int(random, -most / 2, most);
            int64_t after = pad->after[axis] = random_int(random, -most / 2, most);
            if (pad->border == HP_BORDER_CIRCULAR)
                valid &= *side + hp_min(before, 0) + hp_min(after, 0) > 0;
            *side += before + after;
            valid &= *side > 0;
        }
        valid = valid && is_small(out, in);
    }
}

static void draw_size(test_case *test, hp_resize_options *resize)
{
    static const double ratios[] = {1, 2, 3, 4, 0.5, 0.25, 0.125, 1.0 / 3, 1.5, 0.75, 0.3};
    test_random *random = &test->pool.random;
    hp_shape goal = test->chain.tensor.shape;
    int axes = test->chain.rank == 5 ? 3 : 2;
    if (axes == 3 && !random_one_in(random, 4))
        resize->size[2] = goal.d = random_int(random, 1, 8);
    sides_draw(random, &goal);
    resize->size[0] = goal.w;
    resize->size[1] = goal.h;
    int way = random_int(random, 0, 11);
    if (way >= 5)
        resize->size[2] = 0;
    if (way == 5) {
        resize->size[random_int(random, 0, 1)] = 0;
    } else if (way == 6) {
        resize->rule = random_int(random, HP_SIZE_SHORT, HP_SIZE_COVER);
        resize->no_enlarge = random_one_in(random, 4);
    } else if (way > 6) {
        resize->rule = HP_SIZE_SCALE;
        resize->scales = random_int(random, 1, axes);
        resize->recompute_scale = random_one_in(random, 3);
        for (int i = 0; i < resize->scales; i++)
            resize->scale[i] =
                way > 8 ? RANDOM_PICK(random, ratios) : random_real(random, 0.1, 2.5);
    }
}

static void draw_resize(test_case *test, test_family family, hp_resize_options *resize)
{
    test_random *random = &test->pool.random;
    hp_shape in = test->chain.tensor.shape;
    do {
        *resize = (hp_resize_options){0};
        draw_size(test, resize);
    } while (!is_small(hp_resize_shape(resize, in), in));

    if (family == FAMILY_SHRINK || (family == FAMILY_EXACT && random_one_in(random, 5))) {
        *resize = (hp_resize_options){0};
        resize->size[0] = random_int(random, 1, in.w > in.h ? 20 : 30);
        resize->size[1] = random_int(random, 1, in.w > in.h ? 4 : 12);
    }
    if (family == FAMILY_EXACT) {
        resize->arithmetic = random_int(random, HP_LIKE_PILLOW, HP_LIKE_TORCHVISION);
        resize->antialias = resize->arithmetic != HP_LIKE_OPENCV;
        resize->mode = resize->arithmetic == HP_LIKE_PILLOW
                           ? random_int(random, HP_RESIZE_NEAREST_EXACT, HP_RESIZE_LANCZOS)
                       : resize->antialias
                           ? random_int(random, HP_RESIZE_BILINEAR, HP_RESIZE_BICUBIC)
                           : HP_RESIZE_BILINEAR;
        return;
    }
    bool blends = family == FAMILY_SHRINK || !random_one_in(random, 5);
    int last = test->chain.rank == 5 ? HP_RESIZE_TRILINEAR : HP_RESIZE_AREA;
    resize->mode = blends ? random_int(random, HP_RESIZE_BILINEAR, last)
                          : random_int(random, HP_RESIZE_NEAREST, HP_RESIZE_NEAREST_EXACT);
    if (!blends)
        return;
    resize->linear = !test->chain.unscaled && random_one_in(random, 6);
    if (resize->mode == HP_RESIZE_AREA)
        return;
    resize->antialias =
        family == FAMILY_SHRINK || resize->mode == HP_RESIZE_LANCZOS || random_one_in(random, 2);
    resize->align_corners = !resize->antialias && random_one_in(random, 2);
}

/* Ignores NaN, 0 or the input's first sample. For a first step, it makes more such holes. */
static void draw_holes(test_case *test, hp_field_options *field)
{
    static const int rarities[] = {2, 5, 50};
    test_random *random = &test->pool.random;
    hp_type type = test->input.tensor.type;
    double stored[] = {0, view_get(&test->input, (test_place){0}), NAN};
    double hole = stored[random_int(random, 0, hp_type_is_levels(type) ? 1 : 2)];
    field->ignores = true;
    field->ignored = (float)hole / hp_chain_range(&test->start, type);
    if (test->step_count > 0)
        return;
    int rarity = RANDOM_PICK(random, rarities);
    bool sparse = random_one_in(random, 2);
    FOR_EACH_PLACE (at, test->input.tensor.shape)
        if (random_one_in(random, rarity) != sparse)
            view_set(&test->input, at, hole);
}

static void draw_field_resize(test_case *test, hp_resize_options *resize)
{
    test_random *random = &test->pool.random;
    bool vectors = test->chain.tensor.shape.c > 1 && random_one_in(random, 2);
    bool ignores = !vectors || random_one_in(random, 2);
    do
        draw_resize(test, FAMILY_RESIZE, resize);
    while (resize->linear ||
           (ignores && resize->mode != HP_RESIZE_BILINEAR && resize->mode != HP_RESIZE_AREA));
    resize->field.vectors = vectors;
    if (ignores)
        draw_holes(test, &resize->field);
}

/* How a field wanders. Kernels have paths of their own for smooth fields and inner positions. */
typedef struct {
    double zoom, shear, noise;
    int far_rarity;
    bool halves;
} field_style;

/* A position along a side, for the pixel that is `along` and `across` the output, from -1 to 1. */
static double draw_position(test_random *random, const field_style *style, int64_t side,
                            double along, double across)
{
    static const double far[] = {NAN, INFINITY, 1e30, 2e9, 9e8, 5e6, 4194303.5, 70000.25, 500};
    if (random_one_in(random, style->far_rarity)) {
        double distance = RANDOM_PICK(random, far);
        return random_one_in(random, 2) ? distance : -distance;
    }
    double position = ((along * style->zoom + across * style->shear + 1) * (double)side - 1) / 2 +
                      random_real(random, -style->noise, style->noise);
    return style->halves ? rint(2 * position) / 2 : position;
}

static void draw_field(test_case *test, hp_warp_options *warp, hp_shape shape)
{
    static const double zooms[] = {0.2, 0.8, 1, 1, -1, 1.2, 4}, noises[] = {0, 0.3, 2, 30};
    static const int rarities[] = {10, 300, INT32_MAX, INT32_MAX};
    test_random *random = &test->pool.random;
    field_style style = {.zoom = RANDOM_PICK(random, zooms)};
    style.shear = random_one_in(random, 2) ? 0 : random_real(random, -0.3, 0.3);
    style.noise = RANDOM_PICK(random, noises);
    style.far_rarity = RANDOM_PICK(random, rarities);
    style.halves = random_one_in(random, 6);

    bool last = warp->source == HP_WARP_GRID || shape.w == 2 || random_one_in(random, 2);
    int rank = shape.c == 3 ? 5 : shape.n > 1 || random_one_in(random, 2) ? 4 : 3;
    int64_t pixels = shape.d * shape.h * shape.w;
    float *data = pool_guarded(&test->pool, 4 * hp_shape_count(&shape), 4);
    warp->field = (hp_array){"field.npy", data, hp_dims_from_shape(shape, rank, last)};
    FOR_EACH_PLACE (at, shape) {
        double own[3] = {(double)at.x, (double)at.y, (double)at.z}, unit[3];
        for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_D; axis++)
            unit[axis] = (2 * own[axis] + 1) / (double)*hp_shape_axis(&shape, axis) - 1;
        int64_t side = *hp_shape_axis(&test->chain.tensor.shape, at.c);
        double value = draw_position(random, &style, side, unit[at.c], unit[at.c == 0]);
        if (warp->source == HP_WARP_FLOW)
            value -= own[at.c];
        else if (warp->source == HP_WARP_GRID && warp->align_corners && side > 1)
            value = 2 * value / (double)(side - 1) - 1;
        else if (warp->source == HP_WARP_GRID)
            value = (2 * value + 1) / (double)side - 1;
        int64_t pixel = (at.z * shape.h + at.y) * shape.w + at.x;
        data[last ? (at.n * pixels + pixel) * shape.c + at.c
                  : (at.n * shape.c + at.c) * pixels + pixel] = (float)value;
    }
}

static void draw_transform(test_random *random, hp_warp_options *warp, hp_shape in)
{
    double *numbers = warp->numbers, spread = random_one_in(random, 2) ? 0.1 : 1.5;
    for (int i = 0; i < 9; i++)
        numbers[i] = (i % 4 == 0) + random_real(random, -spread, spread);
    if (warp->source == HP_WARP_ROTATE) {
        numbers[0] = random_one_in(random, 4) ? 90 * random_int(random, -5, 5)
                                              : random_real(random, -250, 250) * spread;
    } else if (warp->source == HP_WARP_HOMOGRAPHY) {
        numbers[2] *= (double)in.w;
        numbers[5] *= (double)in.h;
        numbers[6] /= (double)in.w;
        numbers[7] /= (double)in.h;
    } else if (warp->source == HP_WARP_LENS) {
        for (int i = 0; i < 4; i++)
            numbers[i] = (double)(i % 2 ? in.h : in.w) * random_real(random, i < 2 ? 0.6 : 0, 1);
        for (int i = 4; i < 9; i++)
            numbers[i] = random_real(random, -spread, spread) / 2;
    }
}

static void draw_warp(test_case *test, hp_warp_options *warp)
{
    static const int taps[] = {1, 2, 2, 4};
    test_random *random = &test->pool.random;
    hp_shape in = test->chain.tensor.shape, out = in;
    bool volume = test->chain.rank == 5;
    warp->source = volume ? HP_WARP_GRID : random_int(random, HP_WARP_GRID, HP_WARP_LENS);
    warp->taps = taps[random_int(random, 0, volume ? 2 : 3)];
    warp->border = random_int(random, HP_BORDER_CONSTANT, HP_BORDER_CIRCULAR);
    warp->value = draw_constant(test);
    warp->align_corners = (warp->source == HP_WARP_GRID || warp->source == HP_WARP_AFFINE) &&
                          random_one_in(random, 2);
    if (!random_one_in(random, 3)) {
        out.d = volume ? random_int(random, 1, 5) : 1;
        sides_draw(random, &out);
        if (warp->source > HP_WARP_FLOW && warp->source != HP_WARP_LENS)
            warp->size[0] = out.w, warp->size[1] = out.h;
    }
    out.n = random_one_in(random, 2) ? 1 : in.n;
    out.c = volume ? 3 : 2;
    if (warp->source <= HP_WARP_FLOW)
        draw_field(test, warp, out);
    else
        draw_transform(random, warp, in);
}

static void draw_crop(test_random *random, hp_shape in, hp_crop_options *crop)
{
    crop->placed = random_one_in(random, 2);
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++) {
        int64_t side = *hp_shape_axis(&in, axis);
        crop->size[axis] = random_int(random, 1, side);
        crop->at[axis] = crop->placed ? random_int(random, 0, side - crop->size[axis]) : 0;
    }
}

static void draw_patches(test_random *random, hp_shape in, hp_patches_plan *patches)
{
    do {
        patches->size = random_int(random, 1, 16);
        patches->merge = random_int(random, 1, 3);
    } while (in.w % (patches->size * patches->merge) || in.h % (patches->size * patches->merge));
    patches->repeat = random_one_in(random, 2) ? 1 : random_int(random, 2, 3);
    patches->channels_last = random_one_in(random, 2);
}

static int64_t draw_overlap(test_random *random, int64_t size)
{
    return random_one_in(random, 3) ? 0 : random_int(random, 0, size - 1);
}

static void draw_tile(test_random *random, hp_shape in, hp_tile_options *tile)
{
    hp_shape out;
    do {
        out = in;
        for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++) {
            int64_t side = *hp_shape_axis(&in, axis);
            int64_t size = *hp_shape_axis(&out, axis) = random_int(random, 1, side);
            tile->size[axis] = size;
            tile->overlap[axis] = draw_overlap(random, size);
            out.n *= 1 + hp_div_up(side - size, size - tile->overlap[axis]);
        }
    } while (!is_small(out, in) || out.n > hp_max(in.n, MOST_TILES));
}

/* Takes the batch for the tiles of one or more pictures. */
static void draw_stitch(test_random *random, hp_shape in, hp_stitch_options *stitch)
{
    int64_t items = in.n;
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++) {
        int64_t count = random_int(random, 1, items), size = *hp_shape_axis(&in, axis);
        while (items % count)
            count--;
        items /= count;
        stitch->overlap[axis] = draw_overlap(random, size);
        int64_t stride = size - stitch->overlap[axis];
        int64_t back =
            count == 1 || random_one_in(random, 2) ? 0 : random_int(random, 0, stride - 1);
        stitch->size[axis] = size + (count - 1) * stride - back;
    }
    stitch->blend = random_int(random, HP_STITCH_MEAN, HP_STITCH_NEAREST);
}

static void draw_normalize(test_case *test, hp_normalize_options *normalize)
{
    test_random *random = &test->pool.random;
    int64_t channels = test->chain.tensor.shape.c;
    if (random_one_in(random, 2)) {
        normalize->matrix_rows = random_int(random, 1, 4);
        normalize->matrix = draw_values(test, normalize->matrix_rows * channels, -1, 1);
        channels = normalize->matrix_rows;
    }
    normalize->mean = draw_per_channel(test, channels, -1, 1);
    normalize->std = draw_per_channel(test, channels, 0.1, 2);
    normalize->clamp = random_one_in(random, 3);
    normalize->low = random_one_in(random, 2) ? 0 : random_real(random, -2, 0);
    normalize->high = random_real(random, 0, 2);
}

static void draw_combine(test_case *test, hp_combine_options *combine)
{
    test_random *random = &test->pool.random;
    const hp_chain *chain = &test->chain;
    hp_dims full = hp_dims_from_shape(chain->tensor.shape, chain->rank, chain->channels_last);
    hp_dims dims = {.rank = random_int(random, 0, full.rank)};
    for (int i = 0; i < dims.rank; i++)
        dims.size[i] = random_one_in(random, 3) ? 1 : full.size[full.rank - dims.rank + i];
    int64_t count = hp_dims_count(&dims);
    float *data = pool_guarded(&test->pool, 4 * count, 4);
    for (int64_t i = 0; i < count; i++) {
        if (test->samples == SAMPLES_WILD && random_one_in(random, 20))
            data[i] = wild_draw(random);
        else
            data[i] = random_one_in(random, 4) ? 1 : (float)random_real(random, -1, 1);
    }
    combine->with = (hp_array){"operand.npy", data, dims};
    combine->op = random_int(random, HP_POINT_ADD, HP_POINT_EQUAL);
}

static void draw_fill(test_random *random, hp_type dtype, hp_fill_plan *fill)
{
    hp_error error;
    double low = random_real(random, -3, 3), high = low + random_real(random, 0.01, 4);
    if (random_one_in(random, 4))
        *fill = (hp_fill_plan){.constant = true, .start = (float)low};
    else
        require(hp_fill_uniform(fill, low, high, random_bits(random), dtype, &error), &error);
}

test_step step_draw(test_case *test, test_family family)
{
    test_random *random = &test->pool.random;
    /* An initialiser would zero only the union's first member. */
    test_step *step = pool_alloc(&test->pool, 1, sizeof *step);
    step->family = family;
    if (family == FAMILY_PAD) {
        draw_pad(test, &step->pad);
    } else if (family == FAMILY_FIELD) {
        draw_field_resize(test, &step->resize);
    } else if (family <= FAMILY_EXACT) {
        draw_resize(test, family, &step->resize);
    } else if (family == FAMILY_WARP) {
        draw_warp(test, &step->warp);
    } else if (family == FAMILY_CROP) {
        draw_crop(random, test->chain.tensor.shape, &step->crop);
    } else if (family == FAMILY_FLIP) {
        step->flip.vertical = random_one_in(random, 2);
    } else if (family == FAMILY_PATCHIFY) {
        draw_patches(random, test->chain.tensor.shape, &step->patches);
    } else if (family == FAMILY_TILE) {
        draw_tile(random, test->chain.tensor.shape, &step->tile);
    } else if (family == FAMILY_STITCH) {
        draw_stitch(random, test->chain.tensor.shape, &step->stitch);
    } else if (family == FAMILY_NORMALIZE) {
        draw_normalize(test, &step->normalize);
    } else if (family == FAMILY_COMBINE) {
        draw_combine(test, &step->combine);
    } else if (family == FAMILY_CONVERT) {
        step->convert.dtype = random_one_in(random, 3) ? HP_F32 : HP_F16;
        step->convert.clip = step->convert.dtype == HP_F16 && random_one_in(random, 2);
    } else if (family == FAMILY_ORIENT) {
        step->orientation = random_int(random, 1, 8);
    } else if (family == FAMILY_CHANNELS) {
        step->channels = random_int(random, HP_CHANNELS_GRAY, HP_CHANNELS_RGBA);
    } else if (family == FAMILY_FILL) {
        draw_fill(random, test->chain.dtype, &step->fill);
    }
    return *step;
}
