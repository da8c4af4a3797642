/* Random chains, on inputs and results of every type and arrangement. */
#ifndef TESTS_HOST_STRIDE_CASES_H
#define TESTS_HOST_STRIDE_CASES_H

#include "arrays.h"

typedef struct {
    /* Runs the chain from one array to the other, and leaves the context on the CPU. */
    void (*run_into)(halfpix_context *context, const halfpix_chain *chain, const array *in,
                     const array *out);
    bool other_back_end;
} strided_runner;

/* Fails the test unless, in `rounds` cases of each step, the runner gives the samples that the CPU
 * makes in C order, and touches no other byte. */
void check_stride_cases(const strided_runner *runner, long rounds, uint64_t seed);

#endif
