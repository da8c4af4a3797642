/* Adds up how the samples of two results differ. One streams; the other is read beside it if it is
 * an array, and is otherwise held whole in its own type. */
#ifndef HP_MEASURE_DIFFERENCES_H
#define HP_MEASURE_DIFFERENCES_H

#include "measure/heat_map.h"
#include "pipeline/job.h"

/* A NaN differs from all else, and an infinity from all but itself, by infinity. */
typedef struct {
    /* The caller sets these, and zeroes the rest. */
    double tolerance;
    bool wants_map;

    int64_t samples, differing; /* how many there are, and are beyond the tolerance */
    double sum, squares, largest;
    hp_dims largest_at; /* its first index in the first job's array, unless it is 0 */
    bool wide_levels;   /* some samples were levels of 16 bits */
    hp_heat_map map;    /* for the caller to free */
} hp_differences;

/* Runs two jobs that are planned as stored and have one shape, and adds their differences. Unless
 * `picture` is negative, it goes before an index. On failure, `culprit` is set to the job that has
 * the error. */
bool hp_differences_add(hp_differences *differences, hp_job *const jobs[2], int64_t picture,
                        int *culprit);

#endif
