/* How two files' samples differ. One streams; the other is read beside it if it is an array, and
 * is otherwise held whole as its integers. */
#ifndef HP_MEASURE_COMPARISON_H
#define HP_MEASURE_COMPARISON_H

#include "pipeline/job.h"

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    double tolerance;
    const char *map_path; /* of a heat map, or NULL */

    hp_recipe recipes[2];
    hp_job jobs[2];
    int opened;
    int culprit; /* after a failure, the file at fault unless the error names one */
    const hp_error *error;

    bool same_shape; /* if not, there is nothing below */
    /* A NaN differs from all else, and an infinity from all but itself, by infinity. */
    double max_abs, mean_abs, psnr;
    hp_dims max_at;    /* the first such index in the first file's array, unless max_abs is 0 */
    int64_t differing; /* by more than the tolerance */
} hp_comparison;

/* The recipe has no steps. Close the comparison even if this fails. */
bool hp_comparison_run(hp_comparison *comparison, const hp_recipe *recipe,
                       const char *const paths[2]);
void hp_comparison_close(hp_comparison *comparison);

#endif
