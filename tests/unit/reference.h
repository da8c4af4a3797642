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
/* The result of a case's first step. */
ref_tensor ref_step(test_case *test);

/* In reference_resize.c and reference_warp.c: the blends themselves, without alpha or light.
 * `constant` has a value per channel. */
ref_tensor ref_resize(test_case *test, const hp_resize_options *resize, ref_tensor in);
ref_tensor ref_warp(test_case *test, const hp_warp_options *warp, ref_tensor in,
                    const double *constant);

/* In reference_tiles.c. */
ref_tensor ref_tile(test_case *test, const hp_tile_options *tile, ref_tensor in);
ref_tensor ref_stitch(test_case *test, const hp_stitch_options *stitch, ref_tensor in);

#endif
