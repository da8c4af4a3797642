/* Keeping samples of a type that no kernel knows, such as int64 labels.
 *
 * Such a sample is cut into parts of one or two bytes, and each part becomes a channel of unscaled
 * levels: channel c * parts + p holds part p of channel c. Steps that only move samples move the
 * parts alike, on any back end, and the parts are joined again at the end. */
#ifndef HP_PLAN_OPAQUE_H
#define HP_PLAN_OPAQUE_H

#include "core/tensor.h"

/* How many parts a sample of `type` has; 1 if it is not opaque. */
int hp_opaque_parts(hp_type type);

/* The planar tensor of levels that an opaque tensor is cut into. */
hp_tensor hp_opaque_split(const hp_tensor *opaque);

/* Copies `rows` between an opaque tensor, in either layout, and its parts. Which of the two views
 * is the opaque one decides whether this cuts or joins. */
void hp_opaque_copy(const hp_view *from, const hp_view *to, hp_range rows);

/* Whether `type` has this number, of which `whole` is exact up to 2^64. */
bool hp_opaque_holds(hp_type type, long double whole);

/* Cuts one value of an integer, bool or fp64 `type` into hp_opaque_parts(type) levels. `whole` is
 * the same number as `value`, but exact up to 2^64. False if the type does not hold it. */
bool hp_opaque_split_value(hp_type type, double value, long double whole, float *levels);

#endif
