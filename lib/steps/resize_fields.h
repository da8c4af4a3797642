/* Resizing fields of measurements: depth with holes in it, and flow, whose unit is the pixel. */
#ifndef HP_STEPS_RESIZE_FIELDS_H
#define HP_STEPS_RESIZE_FIELDS_H

#include "plan/chain.h"

typedef struct {
    bool ignores; /* samples that equal `ignored`, which may be NaN, take no part */
    float ignored;
    bool vectors; /* channels 0 and 1 grow with the width and the height */
} hp_field_options;

/* The chain before the resize. */
typedef struct {
    hp_shape shape;
    hp_type dtype;
} hp_field_start;

/* Fails if the options do not suit the chain's tensor. */
bool hp_field_check(const hp_chain *chain, const hp_field_options *field, hp_error *error);

/* These append what comes before and after the resize itself, which is nothing without either
 * option. To ignore samples, each channel gets a second, of weights, which is resized with it. */
bool hp_field_begin(hp_chain *chain, const hp_field_options *field, hp_field_start *start,
                    hp_error *error);
bool hp_field_end(hp_chain *chain, const hp_field_options *field, const hp_field_start *start,
                  hp_error *error);

#endif
