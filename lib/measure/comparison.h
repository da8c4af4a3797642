/* How two inputs' samples differ, over all of their pages or frames. */
#ifndef HP_MEASURE_COMPARISON_H
#define HP_MEASURE_COMPARISON_H

#include "measure/differences.h"

typedef struct {
    /* The caller sets the first part of this, and zeroes the rest. */
    hp_differences differences; /* they mean something only if the result is HP_MEASURED */

    enum { HP_MEASURED, HP_OTHER_SHAPES, HP_OTHER_COUNTS } result;
    int64_t picture; /* the last one that was looked at, from 0 */
    hp_dims dims[2]; /* of that picture */
    double psnr;

    hp_recipe recipes[2];
    hp_job jobs[2]; /* of the first pictures, with the warnings of all */
    int opened;     /* how many of the jobs have to be closed */
    int culprit;    /* after a failure, the job that has the error */
} hp_comparison;

/* Loads the two `sources` by `recipe`, which has no steps, and fills in `comparison`. Returns false
 * if that fails, or if the files could differ only in pictures that cannot be read. A difference is
 * no failure. The comparison must stay where it is, and be closed either way. */
bool hp_comparison_run(hp_comparison *comparison, const hp_recipe *recipe,
                       const hp_source sources[2]);
void hp_comparison_close(hp_comparison *comparison);

static inline bool hp_comparison_is_equal(const hp_comparison *comparison)
{
    return comparison->result == HP_MEASURED && !comparison->differences.differing;
}

#endif
