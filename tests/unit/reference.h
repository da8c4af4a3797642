/* Each step once more, naively and in double precision. Back ends share their plans and arithmetic,
 * and so their mistakes; this shares nothing with them but the structs of options. */
#ifndef TESTS_UNIT_REFERENCE_H
#define TESTS_UNIT_REFERENCE_H

#include "cases.h"

/* The promised accuracy of a blend, as a share of the largest magnitude in its input. */
#define REF_BOUND 2e-6

/* The right value, and how far off a result may be before it is rounded to the output's type. */
typedef struct {
    double value, slack;
} ref_sample;

typedef struct {
    hp_shape shape;
    ref_sample *samples;
} ref_tensor;

ref_tensor ref_make(test_pool *pool, hp_shape shape);
ref_sample *ref_at(const ref_tensor *tensor, test_place at);
/* The value of another channel of the pixel at `at`. */
double ref_in_channel(const ref_tensor *tensor, test_place at, int64_t channel);
int64_t *ref_coordinate(test_place *place, hp_axis axis);
double ref_largest(const ref_tensor *tensor);

/* The nearest half, ties to even. */
double ref_half(double value);
/* The integer that stands for an fp32 value. */
double ref_quantize(double value, double range, double largest);
/* The index that a border shows at any `index`, or -1 for the constant. */
int64_t ref_border(hp_border border, int64_t index, int64_t size);
double ref_per_channel(hp_values values, int64_t channel, double otherwise);
double ref_keys(double distance, double a);
/* Both words of Threefry-2x32-20, the first in the low half, as in the key and the counter. */
uint64_t ref_threefry(uint64_t key, uint64_t counter);

/* The values that a case's input stands for. */
ref_tensor ref_load(test_case *test);

/* Each of the rest gives a step's result, and may overwrite its input to do so. */

/* In reference_moves.c. */
ref_tensor ref_pad(test_case *test, hp_pad_options options, ref_tensor in);
ref_tensor ref_crop(test_case *test, const hp_crop_options *options, ref_tensor in);
ref_tensor ref_flip(test_case *test, const hp_flip_options *options, ref_tensor in);
ref_tensor ref_patchify(test_case *test, const hp_patches_plan *plan, ref_tensor in);
ref_tensor ref_orient(test_case *test, int orientation, ref_tensor in);

/* In reference_point.c. */
ref_tensor ref_channels(test_case *test, hp_channels to, ref_tensor in);
ref_tensor ref_normalize(test_case *test, const hp_normalize_options *options, ref_tensor in);
ref_tensor ref_combine(test_case *test, const hp_combine_options *options, ref_tensor in);
ref_tensor ref_convert(const hp_convert_options *options, ref_tensor in);
ref_tensor ref_fill(const hp_fill_plan *plan, ref_tensor out);
ref_tensor ref_flatten(test_case *test, ref_tensor in);

/* In reference_blending.c: a resize or a warp with alpha and linear light, and a resize with
 * --ignore or --vectors. */
ref_tensor ref_blend(test_case *test, const test_step *step, ref_tensor in);
ref_tensor ref_resize_field(test_case *test, const hp_resize_options *resize, ref_tensor in);

/* In reference_resize.c and reference_warp.c: the blends themselves, without alpha or light.
 * `constant` has a value per channel. */
ref_tensor ref_resize(test_case *test, const hp_resize_options *resize, ref_tensor in);
ref_tensor ref_warp(test_case *test, const hp_warp_options *warp, ref_tensor in,
                    const double *constant);

/* In reference_tiles.c. */
ref_tensor ref_tile(test_case *test, const hp_tile_options *tile, ref_tensor in);
ref_tensor ref_stitch(test_case *test, const hp_stitch_options *stitch, ref_tensor in);

#endif
