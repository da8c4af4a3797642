/* Test cases: an input, some steps and their plans, either drawn from a seed or put together by
 * hand. This module needs no codec and no pipeline, so that any back end can run its cases:
 *
 *     test_case test;
 *     case_draw(&test, FAMILY_WARP, seed, SAMPLES_WILD);
 *     ... run test.chain.plans on test.input ...
 *     pool_free(&test.pool);
 */
#ifndef TESTS_UNIT_CASES_H
#define TESTS_UNIT_CASES_H

#include "plan/channels.h"
#include "steps/combine.h"
#include "steps/convert.h"
#include "steps/crop.h"
#include "steps/fill.h"
#include "steps/flip.h"
#include "steps/normalize.h"
#include "steps/pad.h"
#include "steps/patchify.h"
#include "steps/resize.h"
#include "steps/stitch.h"
#include "steps/tile.h"
#include "steps/warp_grid.h"
#include "views.h"

/* Kinds of step, and of the cases that have one such step. */
typedef enum {
    FAMILY_PAD,
    FAMILY_RESIZE,
    FAMILY_SHRINK, /* a resize with long tap windows */
    FAMILY_FIELD,  /* one that ignores samples, or scales vectors */
    FAMILY_EXACT,
    FAMILY_WARP,
    FAMILY_CROP,
    FAMILY_FLIP,
    FAMILY_NORMALIZE,
    FAMILY_COMBINE,
    FAMILY_TILE,
    FAMILY_STITCH,
    FAMILY_CONVERT,
    FAMILY_ORIENT, /* these three only start a chain */
    FAMILY_CHANNELS,
    FAMILY_FILL,
    FAMILY_FLATTEN, /* these two only end one */
    FAMILY_PATCHIFY,
    FAMILY_CHAIN, /* no step, but cases of several */
    FAMILIES,
} test_family;
extern const char *const family_names[FAMILIES];

typedef struct {
    test_family family;
    union {
        hp_pad_options pad;
        hp_resize_options resize;
        hp_warp_options warp;
        hp_crop_options crop;
        hp_flip_options flip;
        hp_patches_plan patches;
        hp_tile_options tile;
        hp_stitch_options stitch;
        hp_normalize_options normalize;
        hp_combine_options combine;
        hp_convert_options convert;
        int orientation;
        hp_channels channels;
        hp_fill_plan fill;
    };
} test_step;

/* Wild samples include NaN, infinities, -0, subnormals and values that overflow a half. */
typedef enum { SAMPLES_FINITE, SAMPLES_WILD } test_samples;

enum { CASE_MAX_STEPS = 5 };

/* It points into itself, so it must not move. */
typedef struct {
    test_pool pool;
    test_samples samples;
    hp_view input;  /* a fill reads none of it */
    hp_chain start; /* the chain before its first plan */
    hp_chain chain; /* now and then it has no plan at all */
    test_step steps[CASE_MAX_STEPS];
    int step_count;
    hp_warnings warnings;
} test_case;

/* A random case, planned up to a random type and layout of output. */
void case_draw(test_case *test, test_family family, uint64_t seed, test_samples samples);

/* Starts a case with random finite samples. Of `start`, set the tensor and what the user chooses:
 * dtype, alpha and so on. A rank of 0 becomes the least that fits. */
void case_begin(test_case *test, hp_chain start, uint64_t seed);
/* Starts a case that reads `input`, which it does not own. */
void case_begin_on(test_case *test, hp_chain start, const hp_view *input);
/* Plans a step, which must be valid. */
void case_add(test_case *test, test_step step);
/* Plans the output's type and layout. */
void case_store(test_case *test, hp_type type, bool interleaved);
/* Drops the plans, and makes those of the steps again up to a planar tensor of the dtype. */
void case_replan(test_case *test);

/* The rest is in case_steps.c. */

/* Valid random options for a step that follows the case's steps so far. */
test_step step_draw(test_case *test, test_family family);
/* Sets a random width and height that suit the other sizes of `shape`. */
void sides_draw(test_random *random, hp_shape *shape);
/* One of the values that SAMPLES_WILD adds. */
float wild_draw(test_random *random);

#endif
