/* What the tests on device memory share. The shim's device memory is the host's, so they read and
 * write it directly. The shim runs a stream's work only when something waits for it. */
#ifndef TESTS_DEVICE_DEVICE_H
#define TESTS_DEVICE_DEVICE_H

#include <cuda_runtime_api.h>

#include "tests/host/arrays.h"

/* Gives the shim two GPUs, and makes the first the current one. */
int set_up_gpus(void **state);

/* These fail the test if a call fails. */
void set_stream(halfpix_context *context, int device, cudaStream_t stream);
halfpix_context *gpu_context(int threads, cudaStream_t stream);
cudaStream_t new_stream(void);
void run_into(halfpix_context *context, const halfpix_chain *chain, const halfpix_tensor *input,
              const halfpix_tensor *result);

/* A tensor like that one, in C order on the current GPU. Every byte is 0xff. */
halfpix_tensor blank_on_gpu(const halfpix_tensor *like);

/* The same with random samples. */
halfpix_tensor noise_on_gpu(halfpix_tensor like, uint64_t seed);

/* What the CPU makes of a tensor, wherever that lies. */
halfpix_tensor *on_cpu(const char *text, halfpix_tensor input);

/* One call's input and result on the current GPU, with what the result must become. */
typedef struct {
    halfpix_chain *chain;
    halfpix_tensor input, result, *want;
    int64_t shape[MAX_RANK];
} trial;
void trial_make(trial *self, const char *text, halfpix_tensor like, uint64_t seed);
void trial_run(const trial *self, halfpix_context *context);
/* Checks the result, and blanks it again. */
void trial_check(const trial *self);
void trial_free(trial *self);

#endif
