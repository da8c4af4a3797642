/* How two inputs' samples differ. One streams; the other is read beside it if it is an array, and
 * is otherwise held whole as its integers. */
#ifndef HP_MEASURE_COMPARISON_H
#define HP_MEASURE_COMPARISON_H

#include "measure/heat_map.h"
#include "pipeline/job.h"

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    double tolerance;
    bool wants_map;

    hp_recipe recipes[2];
    hp_job jobs[2];
    int opened;            /* how many of the jobs have to be closed */
    int culprit;           /* after a failure, the input at fault unless the error names a file */
    const hp_error *error; /* after a failure, its cause */

    bool same_shape; /* if not, there is nothing below */
    /* A NaN differs from all else, and an infinity from all but itself, by infinity. */
    double max_abs, mean_abs, psnr;
    hp_dims max_at;    /* the first such index in the first input's array, unless max_abs is 0 */
    int64_t differing; /* how many samples differ by more than the tolerance */
    hp_heat_map map;   /* if it was wanted; it lasts until the comparison is closed */
} hp_comparison;

/* Loads the two `sources` by `recipe`, which has no steps, and fills in `comparison`. Returns false
 * if that fails; a difference is no failure. The comparison must stay where it is, and be closed
 * either way. */
bool hp_comparison_run(hp_comparison *comparison, const hp_recipe *recipe,
                       const hp_source sources[2]);
void hp_comparison_close(hp_comparison *comparison);

#endif
