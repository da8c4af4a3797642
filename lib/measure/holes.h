/* Holes are no data, so figures leave them out. */
#ifndef HP_MEASURE_HOLES_H
#define HP_MEASURE_HOLES_H

#include <math.h>

#include "pipeline/carry.h"

/* Whether `sample`, of a job's result, is one. `hole` is from hp_carry_description. */
static inline bool hp_is_hole(hp_hole hole, double sample)
{
    return hole.kind == HP_HOLE_VALUE ? sample == hole.value
                                      : hole.kind == HP_HOLE_HUGE && fabs(sample) > hole.value;
}

#endif
