#include "steps/warp_grid.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "options/values.h"
#include "plan/blending.h"
#include "plan/fields.h"
#include "plan/sine.h"
#include "steps/borders.h"

bool hp_homography_invert(const double numbers[9], double inverse[3][3])
{
    double largest = 0, m[3][3];
    for (int i = 0; i < 9; i++)
        largest = fmax(largest, fabs(numbers[i]));
    int exponent;
    frexp(largest, &exponent);
    for (int i = 0; i < 9; i++) /* by a power of two: exact, and no product overflows */
        m[i / 3][i % 3] = ldexp(numbers[i], -exponent);

    double determinant = 0, magnitude = 0;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            int r1 = (row + 1) % 3, r2 = (row + 2) % 3;
            int c1 = (column + 1) % 3, c2 = (column + 2) % 3;
            double plus = m[r1][c1] * m[r2][c2], minus = m[r1][c2] * m[r2][c1];
            inverse[column][row] = plus - minus;
            if (row == 0) {
                determinant += m[0][column] * (plus - minus);
                magnitude += fabs(m[0][column]) * (fabs(plus) + fabs(minus));
            }
        }
    }
    /* Within its own rounding error a determinant is 0. */
    return fabs(determinant) > 8 * DBL_EPSILON * magnitude;
}

/* Whole quarter turns are taken out first, so that they are exact. */
static void sine_and_cosine(double degrees, double *sine, double *cosine)
{
    int quarters;
    *sine = *cosine = remquo(degrees, 90, &quarters) * (M_PI / 180);
    hp_sines(sine, 1, quarters & 3);
    hp_sines(cosine, 1, (quarters & 3) + 1);
}

/* The pixels that a normalised coordinate of 1 is away from the centre. */
static double half_extent(const hp_warp_options *warp, int64_t side)
{
    return (double)(warp->align_corners ? side - 1 : side) / 2;
}

static double centre(int64_t side)
{
    return (double)(side - 1) / 2;
}

static void set_matrix(hp_warp_plan *plan, const hp_warp_options *warp, hp_shape in, hp_shape out)
{
    if (warp->source == HP_WARP_HOMOGRAPHY) {
        plan->projective = hp_homography_invert(warp->numbers, plan->matrix);
        return;
    }
    /* The other kinds first map offsets from the output's centre to offsets from the input's. */
    double(*m)[3] = plan->matrix;
    int64_t in_side[2] = {in.w, in.h}, out_side[2] = {out.w, out.h};
    if (warp->source == HP_WARP_ROTATE) {
        sine_and_cosine(warp->numbers[0], &m[1][0], &m[0][0]);
        m[0][1] = -m[1][0];
        m[1][1] = m[0][0];
    } else {
        for (int i = 0; i < 6; i++) {
            int row = i / 3, column = i % 3;
            double from = column < 2 ? half_extent(warp, out_side[column]) : 1;
            if (from > 0)
                m[row][column] = warp->numbers[i] * half_extent(warp, in_side[row]) / from;
        }
    }
    for (int row = 0; row < 2; row++)
        m[row][2] += centre(in_side[row]) - m[row][0] * centre(out.w) - m[row][1] * centre(out.h);
}

static void set_lens(hp_warp_plan *plan, const double numbers[9])
{
    plan->has_lens = true;
    plan->lens = (hp_lens){.focal = {numbers[0], numbers[1]},
                           .centre = {numbers[2], numbers[3]},
                           .radial = {numbers[4], numbers[5], numbers[8]},
                           .tangential = {numbers[6], numbers[7]}};
}

/* Finds the axes of a grid, map or flow. Its channels are the coordinates. */
static bool read_field_shape(const hp_chain *chain, const hp_warp_options *warp, hp_shape *shape,
                             hp_operand *field, hp_error *error)
{
    static const char *const names[] = {"grid", "map", "flow"};
    const char *name = names[warp->source], *file = warp->field.file;
    const hp_dims *dims = &warp->field.dims;
    bool volume = chain->rank == 5, grid = warp->source == HP_WARP_GRID;
    int axes = volume ? 3 : 2, rank = dims->rank;

    if (warp->field.is_image)
        return hp_fail(error,
                       "the %s %s is an image, but it must be an array; convert-fp32 makes "
                       "a .npy of it",
                       name, file);
    bool fits = hp_dims_count(dims) > 0 && (volume ? rank == 5 : rank == 3 || rank == 4);
    bool last = fits && (grid || dims->size[rank - 1] == 2);
    if (fits)
        *shape = hp_shape_from_dims(dims, last);
    if (!fits || shape->c != axes)
        return hp_fail(error,
                       "the %s %s has shape %s, but an input of shape %s needs an array of %s",
                       name, file, hp_dims_text(dims).text, hp_chain_shape_text(chain).text,
                       volume ? "(N, D, H, W, 3)"
                       : grid ? "(H, W, 2) or (N, H, W, 2)"
                              : "([N,] H, W, 2) or ([N,] 2, H, W)");
    if (shape->n != 1 && shape->n != chain->tensor.shape.n)
        return hp_fail(error,
                       "the %s %s of shape %s does not fit the batch of the input of shape %s; "
                       "give one %s, or one per item",
                       name, file, hp_dims_text(dims).text, hp_chain_shape_text(chain).text, name);

    hp_axis order[HP_AXES];
    hp_dims_axes(rank, last, order);
    *field = (hp_operand){.data = warp->field.data, .count = 1, .serial = warp->field.serial};
    for (int i = rank - 1; i >= 0; i--) {
        field->stride[order[i]] = dims->size[i] > 1 ? field->count : 0;
        field->count *= dims->size[i];
    }
    return true;
}

/* Halves below a magnitude of 2^e are 2^(e-11) apart, so they miss by up to 2^(e-12). */
static void warn_if_coarse(const hp_chain *chain, const hp_warp_options *warp, float scale)
{
    float largest = 1;
    if (warp->source != HP_WARP_GRID)
        for (int64_t i = hp_dims_count(&warp->field.dims); i-- > 0;)
            if (isfinite(warp->field.data[i]))
                largest = fmaxf(largest, fabsf(warp->field.data[i]));
    double miss = exp2(ceil(log2((double)largest)) - 12) * scale;
    if (miss > 1.0 / 8)
        hp_warn(chain->warnings,
                "%s is fp16, which misplaces samples by up to %.2g pixels here; save it as fp32",
                warp->field.file, miss);
}

static void set_field_units(hp_warp_plan *plan, const hp_warp_options *warp, hp_shape in)
{
    bool grid = warp->source == HP_WARP_GRID;
    plan->relative = warp->source == HP_WARP_FLOW;
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_D; axis++) {
        int64_t side = *hp_shape_axis(&in, axis);
        plan->scale[axis] = grid ? (float)half_extent(warp, side) : 1;
        plan->offset[axis] = grid ? (float)centre(side) : 0;
    }
}

/* Where the warp takes the input's positions; none unless a matrix gives them. */
static hp_matrix move_of(const hp_warp_plan *plan, const hp_warp_options *warp)
{
    /* The step's own matrices have the pixels' centres at whole numbers, and not their corners. */
    static const hp_matrix to_centres = {{{1, 0, -0.5}, {0, 1, -0.5}, {0, 0, 1}}};
    static const hp_matrix to_corners = {{{1, 0, 0.5}, {0, 1, 0.5}, {0, 0, 1}}};
    hp_matrix move = {0};
    if (warp->source == HP_WARP_HOMOGRAPHY) {
        memcpy(move.at, warp->numbers, sizeof move.at);
    } else if (warp->source == HP_WARP_AFFINE || warp->source == HP_WARP_ROTATE) {
        memcpy(move.at, plan->matrix, sizeof move.at);
        move.at[2][2] = 1;
        move = hp_matrix_inverse(&move);
    }
    move = hp_matrix_then(&to_centres, &move);
    return hp_matrix_then(&move, &to_corners);
}

/* Appends the warp `made` and all that surrounds it. */
static bool plan_warp(hp_chain *chain, const hp_warp_options *warp, hp_warp_plan made, hp_shape out,
                      hp_error *error)
{
    hp_matrix move = move_of(&made, warp);
    chain->description.matrix = hp_matrix_then(&chain->description.matrix, &move);
    bool blends = warp->taps > 1, turns = chain->description.vectors && hp_matrix_is_affine(&move);
    if (warp->taps == 4 && hp_field_has_holes(chain))
        return hp_field_refuse(chain, "--mode bicubic", error);
    hp_field field;
    float *border = hp_chain_border_value(chain, warp->value, error);
    if (!border || !hp_field_begin(chain, blends || turns, NULL, &field, error) ||
        (turns && !hp_field_turn(chain, &move, error)))
        return false;

    hp_blending blending = {.type = chain->dtype};
    made.constant = hp_field_border(chain, &field, border, error);
    if (!made.constant ||
        !(blends ? hp_blending_begin(chain, false, warp->taps == 4, &blending, error)
                 : hp_chain_make_readable(chain, error)))
        return false;
    out.c = chain->tensor.shape.c;
    for (int64_t c = 0; blending.weighted && c < out.c - 1; c++)
        made.constant[c] *= made.constant[out.c - 1];
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_WARP, out, blending.type, error);
    if (!plan)
        return false;
    plan->warp = made;
    return hp_blending_end(chain, &blending, error) && hp_field_end(chain, &field, NULL, error);
}

bool hp_warp_plan_step(hp_chain *chain, const void *options, hp_error *error)
{
    const hp_warp_options *warp = options;
    chain->warped = true;
    hp_shape in = chain->tensor.shape, out = in;
    hp_warp_plan made = {.taps = warp->taps, .axes = chain->rank == 5 ? 3 : 2};
    made.border = warp->border;
    if (made.axes == 3 && (warp->source != HP_WARP_GRID || warp->taps == 4))
        return hp_fail(error,
                       "a volume (shape %s) takes only --grid, with --mode bilinear or nearest",
                       hp_chain_shape_text(chain).text);

    if (warp->source <= HP_WARP_FLOW) {
        if (!read_field_shape(chain, warp, &out, &made.field, error))
            return false;
        out.n = in.n;
        set_field_units(&made, warp, in);
        if (warp->field.was_half)
            warn_if_coarse(chain, warp, fmaxf(made.scale[0], fmaxf(made.scale[1], made.scale[2])));
    } else if (warp->source == HP_WARP_LENS) {
        set_lens(&made, warp->numbers);
    } else {
        out.w = warp->size[0] ? warp->size[0] : in.w;
        out.h = warp->size[1] ? warp->size[1] : in.h;
        set_matrix(&made, warp, in, out);
    }
    hp_matrix move = move_of(&made, warp);
    bool touched =
        chain->touched || !hp_matrix_is_identity(&move) || out.w != in.w || out.h != in.h;
    bool ok = plan_warp(chain, warp, made, out, error);
    chain->touched = touched;
    return ok;
}

enum {
    GRID,
    MAP,
    FLOW,
    AFFINE,
    HOMOGRAPHY,
    ROTATE,
    LENS,
    SIZE,
    MODE,
    PADDING,
    VALUE,
    ALIGN_CORNERS
};
static const char *const modes[] = {"nearest", "bilinear", "bicubic", NULL}; /* 1, 2 and 4 taps */
static const char *const paddings[] = {HP_BORDER_NAMES, "reflection", NULL};

static const hp_option option_table[] = {
    [GRID] = {"grid", "FILE", "positions in [-1, 1], x first: .npy of [N,][D,]H,W,2|3"},
    [MAP] = {"map", "FILE", "positions in pixels, as for OpenCV's remap"},
    [FLOW] = {"flow", "FILE", "offsets in pixels: .npy or Middlebury .flo"},
    [AFFINE] = {"affine", "A,B,C,D,E,F", "the theta of F.affine_grid"},
    [HOMOGRAPHY] = {"homography", "H11,...", "9 numbers, from input pixels to output pixels"},
    [ROTATE] = {"rotate", "DEGREES", "counter-clockwise about the centre"},
    [LENS] = {"lens", "FX,FY,CX,...", "undistort: fx,fy,cx,cy,k1,k2,p1,p2[,k3], as in OpenCV"},
    [SIZE] = {"size", "WxH", "of a matrix's or turn's result (default the input's)"},
    [MODE] = {"mode", "MODE", "default bilinear", modes},
    [PADDING] = {"padding", "BORDER", "default zeros", paddings},
    [VALUE] = {"value", "V[,V...]", "the constant outside, or one per channel (default 0)"},
    [ALIGN_CORNERS] = {"align-corners", NULL, "-1 and 1 are the corner pixels' centres"},
    {0},
};

static void read_transform(const hp_arg *args, hp_warp_options *warp)
{
    const hp_arg *arg = &args[warp->source];
    int count = warp->source == HP_WARP_AFFINE ? 6 : warp->source == HP_WARP_HOMOGRAPHY ? 9 : 1;
    hp_arg_exact_reals(arg, HP_FINITE, warp->numbers, count);
    double inverse[3][3];
    if (warp->source == HP_WARP_HOMOGRAPHY && !hp_homography_invert(warp->numbers, inverse))
        hp_arg_refuse(arg, "the matrix is singular, so it maps the image onto a line or a point");
    if (args[SIZE].text)
        hp_arg_size(&args[SIZE], HP_SIDES_BOTH, warp->size);
}

static void read_lens(const hp_arg *args, hp_warp_options *warp)
{
    hp_values given = hp_arg_reals(&args[LENS], HP_FINITE);
    if (given.count != 8 && given.count != 9)
        hp_arg_refuse(&args[LENS], "expected fx,fy,cx,cy,k1,k2,p1,p2[,k3]");
    else if (given.at[0] == 0 || given.at[1] == 0)
        hp_arg_refuse(&args[LENS], "fx and fy are focal lengths in pixels, and cannot be 0");
    else
        memcpy(warp->numbers, given.at, given.count * sizeof *given.at);
    hp_arg_unused(&args[SIZE], "with --lens, which keeps the input's");
}

static hp_step build(const hp_step_request *request)
{
    const hp_arg *args = request->args;
    hp_warp_options *warp = request->settings;
    hp_step step = {hp_warp_plan_step, warp};
    warp->source = hp_arg_one_of(&args[GRID], LENS + 1, "warp-grid");
    if (warp->source <= HP_WARP_FLOW) {
        hp_arg_unused(&args[SIZE], "where a file gives the positions, and so the size");
        warp->field.file = hp_arg_file(&args[warp->source]);
        step.side_input = &warp->field;
        step.takes_flow = warp->source == HP_WARP_FLOW;
    } else if (warp->source == HP_WARP_LENS) {
        read_lens(args, warp);
    } else {
        read_transform(args, warp);
    }

    const char *labels = request->labels;
    warp->taps = 1 << hp_arg_choice(&args[MODE], labels ? 0 : 1);
    step.blends = warp->taps > 1;
    step.only_moves = !step.blends;
    step.border = &warp->value;
    if (labels && step.blends)
        hp_refuse(args->parser, "--mode %s would blend the labels of --%s; use nearest",
                  args[MODE].text, labels);
    warp->align_corners = args[ALIGN_CORNERS].text;
    int padding = hp_arg_choice(&args[PADDING], HP_BORDER_CONSTANT);
    bool reflection = padding == HP_BORDER_NAME_COUNT;
    warp->border = !reflection           ? hp_border_named(padding)
                   : warp->align_corners ? HP_BORDER_REFLECT
                                         : HP_BORDER_SYMMETRIC;
    if (warp->source != HP_WARP_GRID && warp->source != HP_WARP_AFFINE && !reflection)
        hp_arg_unused(&args[ALIGN_CORNERS], "on positions in pixels");
    if (warp->source == HP_WARP_ROTATE && warp->border != HP_BORDER_CONSTANT)
        hp_arg_unused(&args[VALUE], "on --rotate with this --padding");
    warp->value = hp_arg_reals(&args[VALUE], request->keep_type ? HP_STORED : HP_ANY_REAL);
    return step;
}

const hp_verb hp_warp_grid_step = {
    .name = "warp-grid",
    .summary = "sample at given positions, as F.grid_sample does",
    .usage = "POSITIONS INPUT... -o OUTPUT",
    .example = "halfpix warp-grid --rotate 10 --padding border frame.png -o turned.png",
    .options = option_table,
    .build = build,
    .settings_bytes = sizeof(hp_warp_options),
};
