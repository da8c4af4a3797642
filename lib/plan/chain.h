/* The plans of a command for one input, built step by step.
 *
 * The chain knows the tensor as the user thinks of it (`dtype`, `rank`) and as it is stored
 * (`tensor`). Integer samples stay integers for as long as steps only move them. The user's value
 * of such a sample is integer / range, rounded to `dtype`. A function that fails leaves the chain
 * fit only to be freed. */
#ifndef HP_PLAN_CHAIN_H
#define HP_PLAN_CHAIN_H

#include "core/description.h"
#include "plan/plan.h"

/* Where the steps so far take a position along one axis: to scale * x + shift, with the pixels'
 * corners at whole numbers. */
typedef struct {
    double scale, shift;
} hp_transform;

/* A tile step that no stitch has undone. After it, each item has a matrix of its own. */
typedef struct hp_tile_record {
    hp_tiling tiling[2];            /* by hp_axis */
    hp_matrix before;               /* the description's matrix before it, which then restarts */
    struct hp_tile_record *earlier; /* the one whose tiles this cut again, or NULL */
} hp_tile_record;

/* How a decoder shrank one axis: each sample is the mean of `factor` of the `side` pixels. The
 * first sample starts `lead` pixels outside them, as it does once a partial last one is flipped. */
typedef struct {
    int factor; /* 0 if it did not */
    int64_t side, lead;
} hp_reduction;

typedef struct {
    /* The result so far */
    hp_tensor tensor;
    hp_description description;
    hp_type dtype;      /* HP_F32 or HP_F16 */
    int rank;           /* 5 is a volume */
    bool from_image;    /* the input is an image, and no array */
    bool channels_last; /* the order in which the user's arrays state the axes */
    int64_t grid[2]; /* by hp_axis, the patches that have become rows; 0 if it is still a picture */
    hp_matrix turn;  /* from the input's rows as they are stored to the upright input */
    hp_tile_record *tiled;   /* the latest, or NULL */
    hp_reduction reduced[2]; /* by hp_axis; only a resize may follow, and it clears this */

    /* How steps treat it */
    bool unscaled;       /* integers are not divided by their range */
    bool keeps_type;     /* the result is to have the type of the input, `kept` */
    hp_type kept;        /* if that is opaque, `tensor` holds its parts until it is stored */
    bool straight_alpha; /* steps blend each channel alone, without weighting by alpha */
    float palette_white; /* if not 0, a border's --value is no index but a colour, up to this */
    int64_t max_pixels;  /* with 0, plans of any size may be appended */

    /* What the steps have done to it */
    bool touched;       /* changed it, other than by flips, which the matrix records */
    bool warped;        /* a step has warped it */
    bool blended;       /* a step has blended pixels, which may overshoot */
    bool shows_colours; /* the samples were an image's levels, and are still colours */
    bool labels;        /* they were whole numbers, and no step has done arithmetic */
    bool any_range;     /* they were numbers of no stated range, and no step has done arithmetic */
    bool unit_range;    /* they still run from 0 to 1, as an image's do */
    bool normalized;    /* normalize has taken them out of that range */
    float added_level;  /* the largest value that steps may have brought in; a palette covers it */
    float least_value;  /* of the steps' --value, if that is under 0 */

    const struct hp_fork *fork; /* if not NULL, the plans start from its result: see fork.h */
    hp_plan *plans;
    int count, room;
    hp_arena *arena; /* owns the plans and their tables */
    hp_warnings *warnings;
} hp_chain;

/* Numbers given once for all channels, or once for each. None means 0. */
typedef struct {
    const double *at;
    int count;
    const long double *whole; /* the same, with 64-bit integers exact; NULL if `at` will do */
} hp_values;

/* A step of a command: `plan` appends it to a chain. */
typedef struct {
    bool (*plan)(hp_chain *chain, const void *options, hp_error *error);
    const void *options;
    bool any_shape;  /* it treats all samples alike, so the shape does not matter */
    bool only_moves; /* each sample of its result is one of its input's, or of its `border` */
    const hp_values *border; /* the constant that it may bring in, or NULL */
    bool narrows;            /* it rounds to a float of 16 bits */
    bool blends;             /* it blends pixels, so that --straight-alpha may matter */
    bool makes_patches;      /* its result is no picture, and only `any_shape` steps may follow */
    hp_array *side_input; /* if not NULL, a file that must be loaded before the step is planned */
    bool takes_flow;      /* that file may be a .flo */
} hp_step;

/* Checks the output against the limits, appends a planar plan that is otherwise zeroed, and makes
 * its output the chain's tensor. The pointer lasts until the next call. NULL on failure. */
hp_plan *hp_chain_append(hp_chain *chain, hp_plan_kind kind, hp_shape shape, hp_type type,
                         hp_error *error);

/* Changes the stored samples to `type`, interleaved or planar, unless they are so already. */
bool hp_chain_convert(hp_chain *chain, hp_type type, bool interleaved, hp_error *error);

/* The same, but converts the user's values, and not the stored samples. If the dtype is fp16,
 * integers are therefore rounded to that on the way. */
bool hp_chain_store(hp_chain *chain, hp_type type, bool interleaved, hp_error *error);

/* Ends a chain that keeps its input's type, by storing the samples in that. */
bool hp_chain_store_kept(hp_chain *chain, bool interleaved, hp_error *error);

/* Records that a step does arithmetic, after which the samples may have any values. */
void hp_chain_note_arithmetic(hp_chain *chain);

/* Records that the samples are no longer in the input's colour space. Linear light stays so. */
void hp_chain_forget_colour(hp_chain *chain);

/* Records that the channels are others than the input's, and that only the last may be `alpha`. */
void hp_chain_forget_channels(hp_chain *chain, bool alpha);

/* Has a conversion to levels count the samples that lie far outside their range. */
void hp_chain_count_outliers(hp_plan *plan);

/* For a chain that is stored as an image's levels: makes it fail if that clamps any
 * label, or over 1% of floats. Integers under --unscaled only draw a warning, unless they are
 * --indexed labels. */
void hp_chain_guard_range(hp_chain *chain, bool indexed);

/* Only conversions know bf16, so all else must get those values as fp32. */
bool hp_chain_widen_bf16(hp_chain *chain, hp_error *error);

/* Makes the stored type a readable one (see plan/plan.h). */
bool hp_chain_make_readable(hp_chain *chain, hp_error *error);

/* Records that a step takes positions along HP_AXIS_W or HP_AXIS_H to scale * x + shift. */
void hp_chain_move(hp_chain *chain, hp_axis axis, double scale, double shift);

/* Where the steps take a position of the upright input in `item` of the result. Items differ only
 * if they are tiles. None if no matrix describes that item, or for HP_EVERY_ITEM if no single one
 * describes them all. */
enum { HP_EVERY_ITEM = -1 };
hp_matrix hp_chain_matrix(const hp_chain *chain, int64_t item);

/* Sets `transform`, by hp_axis, to the same. False if there is none, or the chain is `warped`. */
bool hp_chain_transform(const hp_chain *chain, int64_t item, hp_transform transform[2]);

/* The integer that stands for 1 in `type`. */
float hp_chain_range(const hp_chain *chain, hp_type type);

/* The shape as the user thinks of it, in which the parts of an opaque sample are not channels. */
hp_shape hp_chain_shape(const hp_chain *chain);

/* That shape as an array would state it. Rows of patches have no axis of channels. */
hp_dims hp_chain_dims(const hp_chain *chain, bool channels_last);

/* The same in the input's layout, for messages. */
hp_dims_string hp_chain_shape_text(const hp_chain *chain);

/* A float per channel, in the chain's arena. Fails, naming `option`, if the count is wrong. */
float *hp_chain_per_channel(hp_chain *chain, hp_values values, const char *option, hp_error *error);

/* The same for a border's --value, which it checks and records. If there is none, the border is a
 * hole where the samples have a value for that, and otherwise 0. */
float *hp_chain_border_value(hp_chain *chain, hp_values values, hp_error *error);

/* Whether a number seems meant for samples from 0 to 255, where the chain's run from 0 to 1. */
bool hp_chain_looks_like_level(const hp_chain *chain, float number);

/* Warns if a --value is finite, but not once it is rounded to the chain's dtype. */
void hp_chain_check_value(const hp_chain *chain, float value);

#endif
