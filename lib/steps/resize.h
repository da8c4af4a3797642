/* The resize step. */
#ifndef HP_STEPS_RESIZE_H
#define HP_STEPS_RESIZE_H

#include "options/grammar.h"

typedef enum {
    HP_RESIZE_NEAREST,
    HP_RESIZE_NEAREST_EXACT,
    HP_RESIZE_BILINEAR,
    HP_RESIZE_BICUBIC,
    HP_RESIZE_LANCZOS,
    HP_RESIZE_AREA,
    HP_RESIZE_TRILINEAR,
} hp_resize_mode;

typedef enum { HP_LIKE_PYTORCH, HP_LIKE_PILLOW, HP_LIKE_OPENCV, HP_LIKE_TORCHVISION } hp_arithmetic;

typedef enum {
    HP_SIZE_GIVEN,
    HP_SIZE_SCALE,
    HP_SIZE_SHORT,
    HP_SIZE_FIT,
    HP_SIZE_COVER,
    HP_SIZE_FIT_OR_COVER,
    HP_SIZE_AREA,
    HP_SIZE_BUCKETS,
} hp_size_rule;

/* The choices of --round. Those from HP_ROUND_PIXTRAL on also change a rule's arithmetic. */
typedef enum {
    HP_ROUND_EVEN,
    HP_ROUND_DOWN,
    HP_ROUND_UP,
    HP_ROUND_HALF_UP,
    HP_ROUND_PIXTRAL,
    HP_ROUND_TIMM,
    HP_ROUND_VILT,
    HP_ROUND_YOLOS,
} hp_rounding;

typedef struct {
    bool ignores; /* samples that equal `ignored`, which may be NaN, take no part */
    float ignored;
    bool vectors; /* channels 0 and 1 grow with the width and the height */
} hp_field_options;

typedef struct {
    hp_size_rule rule;
    int64_t size[3]; /* by hp_axis, 0 where left open; the short side is size[0] */
    double scale[3];
    int scales;                 /* how many were given: one serves every axis */
    int64_t max_long, multiple; /* 0 for none */
    int64_t area[2];            /* the least and the most pixels */
    int64_t (*buckets)[2];      /* each by hp_axis */
    int bucket_count;
    hp_rounding rounding;
    bool recompute_scale, no_enlarge;
    hp_resize_mode mode;
    bool default_mode; /* --mode was not given, so samples with holes take bilinear */
    bool antialias, align_corners, fp32_positions, linear;
    hp_arithmetic arithmetic;
    hp_field_options field;
} hp_resize_options;

extern const hp_verb hp_resize_step;

/* Appends the step to the chain. `options` is an hp_resize_options. */
bool hp_resize_plan_step(hp_chain *chain, const void *options, hp_error *error);

/* Whether the step is a resize that averages all pixels as they are stored, as a decoder does, and
 * so can take an hp_reduction. */
bool hp_resize_takes_reduced(const hp_step *step);

/* The shape that `in` is resized to, before the crop of --buckets. It may be past the limits. */
hp_shape hp_resize_shape(const hp_resize_options *resize, hp_shape in);

/* The width and height of the bucket that `in` goes to, under HP_SIZE_BUCKETS. */
const int64_t *hp_resize_bucket(const hp_resize_options *resize, hp_shape in);

/* What --scale multiplies the side along `axis` by. */
double hp_resize_factor(const hp_resize_options *resize, hp_axis axis);

#endif
