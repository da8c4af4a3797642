/* Runs plans straight on the CPU back end, from whole tensor to whole tensor. */
#ifndef TESTS_UNIT_RUN_H
#define TESTS_UNIT_RUN_H

#include "cases.h"
#include "cpu/kernels.h"

/* Runs one plan into a new view, in one band per item or, if `split`, in random bands.
 * Adds its tally to `tally`. */
hp_view run_plan(test_pool *pool, const hp_plan *plan, const hp_kernels *kernels, const hp_view *in,
                 bool split, int64_t *tally);

/* Runs a case's plans, and adds the warnings that their tallies draw to the case's. */
hp_view run_case(test_case *test, const hp_kernels *kernels);

/* The table that the program would choose. */
const hp_kernels *fastest_kernels(void);

#endif
