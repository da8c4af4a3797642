/* cmocka, and the assertions that the test programs share. */
#ifndef TESTS_UNIT_CHECKS_H
#define TESTS_UNIT_CHECKS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "run.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* `usual` times HALFPIX_TEST_EFFORT, if that is set: how many random cases to try. */
uint64_t case_count(int usual);

/* In these, `what` and `seed` tell which case failed. */
void check_same(const hp_view *got, const hp_view *want, const char *what, uint64_t seed);

/* Runs a case of one step, and holds its result against reference.h. Frees the case. */
void check_against_reference(test_case *test, uint64_t seed);

/* Plans the output as a planar tensor of the case's dtype, and runs it on the fastest kernels. */
hp_view finish_case(test_case *test);

/* A one-channel, one-row fp32 case with these samples. */
void case_begin_row(test_case *test, const float *samples, int count);

#endif
