/* Plans: what a back end runs.
 *
 * A step turns its options and an input shape into a few plans, which hold every decision as
 * tables, so that back ends know nothing of filters, anchors or layouts. Plans are immutable once
 * their chain is complete, and touch no pixel. Tensors are planar except around HP_PLAN_CONVERT.
 *
 * A *readable* type is HP_F32, HP_F16, or HP_U8 standing for value / 255; a *float* type is one
 * of the first two. Results are computed in fp32 and rounded once, to the output's type. */
#ifndef HP_PLAN_PLAN_H
#define HP_PLAN_PLAN_H

#include "core/tensor.h"
#include "plan/border.h"
#include "plan/tiling.h"

/* The order of every weighted sum, on which the same bits depend. Taps go in ascending order
 * through a series of FMAs that starts from -0 (the identity of addition). Each HP_BLOCK taps start
 * a new series, because a long one drifts. The blocks' sums are added pairwise, like carries in
 * a binary counter, and what is left at the end is added from the smallest group to the largest.
 * Taps past an output's own count take no part. */
enum { HP_BLOCK = 16, HP_BLOCK_LEVELS = 28 };

/* Output i of an axis is the sum over k < count[i] of weight[i * taps + k] * in[first[i] + k].
 * Every window lies inside the input; weights past its count are 0, but see hp_exact_plan.
 * From one output to the next, neither end of the window moves back. */
typedef struct {
    int32_t outputs, taps;
    int32_t *first, *count;
    float *weight;  /* for fp32 plans */
    int32_t *fixed; /* for HP_PLAN_EXACT */
    bool copies;    /* every output is its input, so the pass may be skipped */
} hp_taps;

/* Any type and layout to any other, from a window of the input as large as the output. A sample
 * becomes fp32 (integers by a true division by `in_range`), is clamped to the finite halves if
 * `clip`, and is stored (integers as hp_quantize does). With equal types and no `clip` the bits
 * are copied. The tally is the number of finite samples that became an infinite half or
 * bfloat16 or, with `counts_clamped`, of samples under `low` or over `high` that became integers.
 */
typedef struct {
    int64_t x, y; /* the window's corner */
    float in_range, out_range;
    bool clip, counts_clamped;
    bool guards_range; /* the input fails if that count is over 1% of the samples */
    bool of_labels;    /* in which case any count at all is too many */
    bool for_exact;    /* the integers are those that resize --exact works on, and no output */
    float low, high;
} hp_convert_plan;

/* Moves samples of any type: out[c][z][y][x] = in[index[C][c]][index[D][z]][index[H][y]]
 * [index[W][x]], or constant[c] where any of the four is HP_OUTSIDE. */
typedef struct {
    int32_t *index[HP_AXIS_C + 1];
    uint32_t *constant; /* the bits of a stored sample */
} hp_remap_plan;

/* Swaps the axes of any type: out[y][x] = in[x][y], counting the input's rows from the bottom if
 * `flip_rows` and its columns from the right if `flip_columns`. */
typedef struct {
    bool flip_rows, flip_columns;
} hp_transpose_plan;

/* Makes a row of each square patch of any type, holding its channels, each `repeat` times over.
 * Blocks of `merge` by `merge` patches go in reading order, and so do the patches of a block.
 * If the output has several channels, as for plan/opaque.h, the input's are dealt out in turn. */
typedef struct {
    int64_t size, merge, repeat;
    bool channels_last; /* a row holds pixel after pixel, and not channel after channel */
} hp_patches_plan;

/* Cuts each item, of any type, into an item for each tile. */
typedef struct {
    hp_tiling tiling[2]; /* by hp_axis */
} hp_tile_plan;

/* Joins such tiles into pictures again. If it `blends`, a sample is the weighted mean that
 * plan/stitch_math.h defines, readable to float. Otherwise it is copied, in any type, from the tile
 * with the nearest centre, and there are no tables. */
typedef struct {
    hp_tiling tiling[2]; /* by hp_axis, as are the tables */
    bool blends;
    float *weight[2]; /* per pixel of a tile; a sample's weight is the product of the two */
    float *before[2]; /* per tile and pixel of it: the sum of the earlier tiles' weights there */
    float *total;     /* per column of the picture: the sum of all tiles' weights along x */
} hp_stitch_plan;

/* Filters both axes of each plane, readable to float, with fp32 between the passes. The tally is
 * the number of finite results that became an infinite half. A plan of over HP_COUNTED_TAPS along y
 * need not count them. */
enum { HP_COUNTED_TAPS = 128 };
typedef struct {
    hp_taps x, y;
    bool vertical_first;
} hp_resize_plan;

/* Filters across planes, along HP_AXIS_D or HP_AXIS_C, readable to float. */
typedef struct {
    hp_axis axis;
    hp_taps taps;
} hp_mix_plan;

/* Filters HP_AXIS_W, HP_AXIS_H or HP_AXIS_C in integers: the sum of hp_exact_term over the taps
 * goes through hp_exact_finish. HP_U8 to HP_U8, with HP_U16 between OpenCV's two passes. Here all
 * `taps` are summed, those past the count repeating the window's last input: OpenCV truncates each
 * term, so at the top and bottom edges its two weights for one row cannot be merged. */
enum { HP_PILLOW_BITS = 22, HP_OPENCV_BITS = 11 }; /* the fraction bits of their weights */
typedef enum { HP_EXACT_PILLOW, HP_EXACT_OPENCV_FIRST, HP_EXACT_OPENCV_SECOND } hp_exact_rule;
typedef struct {
    hp_axis axis;
    hp_exact_rule rule;
    hp_taps taps;
    int64_t top; /* along HP_AXIS_W, input rows that are skipped; only cpu/join.h sets it */
} hp_exact_plan;

/* A side array seen as a tensor: the value for a sample is data[sum of index * stride[axis]].
 * A stride of 0 repeats along that axis. */
typedef struct {
    const float *data;
    int64_t count;
    int64_t stride[HP_AXES];
    uint64_t serial; /* of the hp_array that `data` belongs to, or 0 if it is the plan's own */
} hp_operand;

/* OpenCV's model of a camera. */
typedef struct {
    double focal[2], centre[2]; /* in pixels, by hp_axis */
    double radial[3];           /* k1, k2 and k3 */
    double tangential[2];       /* p1 and p2 */
} hp_lens;

/* Samples the border-extended input at a position per output pixel, readable to float; the
 * arithmetic is in plan/warp_math.h. The tally is the number of invalid positions, counted on the
 * first item alone when all items share them. */
typedef struct {
    int taps; /* per axis: 1 nearest, 2 linear, 4 cubic */
    int axes; /* 2, or 3 for a volume, which is never cubic */
    hp_border border;
    float *constant; /* per channel */
    /* With field.data, a coordinate is field * scale + offset, the field's channels being x, y
     * and z. If `relative`, the offset is the output pixel's own coordinate. */
    hp_operand field;
    float scale[3], offset[3];
    bool relative;
    /* Without, it is this matrix times (x, y, 1), divided by the third row if `projective`. */
    double matrix[3][3];
    bool projective;
    /* But if `has_lens`, it is where that lens shows what an ideal one would show at the pixel. */
    bool has_lens;
    hp_lens lens;
} hp_warp_plan;

/* hp_point() of each sample and its operand, readable to float. The tally is the number of finite
 * results of arithmetic, HP_POINT_NORMALIZE and HP_POINT_UNMASK included, that became an infinite
 * half. */
typedef enum {
    /* The operand is `operand`. */
    HP_POINT_ADD,
    HP_POINT_SUBTRACT,
    HP_POINT_MULTIPLY,
    HP_POINT_DIVIDE,
    HP_POINT_MINIMUM,
    HP_POINT_MAXIMUM,
    HP_POINT_LESS,
    HP_POINT_GREATER,
    HP_POINT_EQUAL,
    HP_POINT_NORMALIZE, /* clamp((x - operand) / per_channel, low, high) */
    /* From here on the operand is the input's last channel. If `alpha`, that channel is copied,
     * provided that the output has it. */
    HP_POINT_PREMULTIPLY,
    HP_POINT_UNPREMULTIPLY,
    HP_POINT_FLATTEN,   /* onto the colour `per_channel`; an opaque alpha is `high` */
    HP_POINT_TO_LINEAR, /* these two copy a channel whose `per_channel` is 0 */
    HP_POINT_TO_SRGB,
    /* These two leave out samples that equal `low`, which may be NaN, and pixels of two channels
     * of which one is over `high` in magnitude. The first doubles the channels: the samples, with 0
     * for those left out, and then their weights of 1 or 0, for which `per_channel` is 1. The
     * second halves them again: each sample over its weight, times `per_channel`, or `low` where
     * the weight is under HP_LEAST_WEIGHT. */
    HP_POINT_MASK,
    HP_POINT_UNMASK,
} hp_point_op;
#define HP_LEAST_WEIGHT 0x1p-10f
typedef struct {
    hp_point_op op;
    hp_operand operand;
    float *per_channel; /* for the operations that name it */
    float low, high;
    bool alpha;
} hp_point_plan;

/* Makes a float tensor from nothing. Sample i, in N, C, D, H, W order, is hp_fill_value of
 * hp_fill_bits(seed, i). */
typedef struct {
    uint64_t seed;
    float start, half_span;
    float lowest, highest; /* values that the output's type holds */
    bool constant;         /* every sample is `start` */
} hp_fill_plan;

typedef enum {
    HP_PLAN_CONVERT,
    HP_PLAN_REMAP,
    HP_PLAN_TRANSPOSE,
    HP_PLAN_PATCHES,
    HP_PLAN_TILE,
    HP_PLAN_STITCH,
    HP_PLAN_RESIZE,
    HP_PLAN_MIX,
    HP_PLAN_EXACT,
    HP_PLAN_WARP,
    HP_PLAN_POINT,
    HP_PLAN_FILL,
} hp_plan_kind;

typedef struct {
    hp_plan_kind kind;
    hp_tensor in, out;
    union {
        hp_convert_plan convert;
        hp_remap_plan remap;
        hp_transpose_plan transpose;
        hp_patches_plan patches;
        hp_tile_plan tile;
        hp_stitch_plan stitch;
        hp_resize_plan resize;
        hp_mix_plan mix;
        hp_exact_plan exact;
        hp_warp_plan warp;
        hp_point_plan point;
        hp_fill_plan fill;
    };
    uint64_t serial; /* see core/serial.h */
} hp_plan;

/* Whether a point plan counts the results that overflow fp16. */
HP_INLINE bool hp_point_counts(hp_point_op op, hp_type out)
{
    return out == HP_F16 && (op <= HP_POINT_NORMALIZE || op == HP_POINT_UNMASK);
}

/* The input channel, of `channels`, that output channel `c` of a point plan is made from. */
HP_INLINE int64_t hp_point_source(int64_t c, int64_t channels)
{
    return c < channels ? c : c - channels;
}

/* The one that is its operand, unless the plan has an `operand`. */
HP_INLINE int64_t hp_point_partner(hp_point_op op, int64_t c, int64_t channels)
{
    if (op == HP_POINT_MASK)
        return channels - 1 - hp_point_source(c, channels);
    return op == HP_POINT_UNMASK ? c + channels / 2 : channels - 1;
}

/* The top left pixel of the patch that makes an output row, in an input of this width. */
typedef struct {
    int64_t x, y;
} hp_corner;
HP_INLINE hp_corner hp_patch_corner(const hp_patches_plan *plan, int64_t width, int64_t row)
{
    int64_t merge = plan->merge, across = width / (merge * plan->size);
    int64_t block = row / (merge * merge), within = row % (merge * merge);
    hp_corner corner = {(block % across * merge + within % merge) * plan->size,
                        (block / across * merge + within / merge) * plan->size};
    return corner;
}

/* The columns or rows of tiles that a stitch reads for a pixel along `axis`. */
HP_INLINE hp_range hp_stitch_sources(const hp_stitch_plan *plan, hp_axis axis, int32_t pixel)
{
    hp_range tiles = hp_tiling_covering(&plan->tiling[axis], pixel);
    if (plan->blends)
        return tiles;
    while (hp_tiling_seam(&plan->tiling[axis], (int32_t)tiles.first + 1) <= pixel)
        tiles.first++;
    tiles.end = tiles.first + 1;
    return tiles;
}

/* The input rows that some output rows read, both numbered through the batch; from 0 to 0 if there
 * are none. `rows` lie within one item, or are whole items. */
hp_range hp_plan_needs(const hp_plan *plan, hp_range rows);

/* Whether the plan addresses an input item as one block, which a ring must then not split. */
bool hp_plan_needs_whole_items(const hp_plan *plan);

/* Turns the sum of a plan's tallies into its warning, if it is not 0. */
void hp_plan_warn(const hp_plan *plan, int64_t tally, hp_warnings *warnings);

/* The inputs that some outputs read; from 0 to 0 if there are none. */
hp_range hp_index_span(const int32_t *index, hp_range outputs);

static inline hp_range hp_taps_span(const hp_taps *taps, hp_range outputs)
{
    int64_t last = outputs.end - 1;
    hp_range span = {taps->first[outputs.first], taps->first[last] + taps->count[last]};
    return span;
}

#endif
