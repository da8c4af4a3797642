#include "device.h"

#include <stdlib.h>
#include <string.h>

int set_up_gpus(void **state)
{
    (void)state;
    unsetenv("CUDA_VISIBLE_DEVICES");
    setenv("HALFPIX_SHIM_DEVICES", "2", 1);
    return cudaSetDevice(0) != cudaSuccess;
}

void set_stream(halfpix_context *context, int device, cudaStream_t stream)
{
    expect(context, halfpix_context_set_stream(context, device, stream), HALFPIX_OK, "");
}

halfpix_context *gpu_context(int threads, cudaStream_t stream)
{
    halfpix_context *context = halfpix_context_new(threads);
    set_stream(context, shim_current_device(), stream);
    return context;
}

cudaStream_t new_stream(void)
{
    cudaStream_t stream;
    assert_int_equal(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    return stream;
}

void run_into(halfpix_context *context, const halfpix_chain *chain, const halfpix_tensor *input,
              const halfpix_tensor *result)
{
    halfpix_input given = {.tensor = input};
    expect(context, halfpix_run_into(context, chain, &given, result), HALFPIX_OK, "");
}

halfpix_tensor blank_on_gpu(const halfpix_tensor *like)
{
    halfpix_tensor made = {
        NULL, {HALFPIX_CUDA, shim_current_device()}, like->ndim, .shape = like->shape};
    made.dtype = like->dtype;
    assert_int_equal(cudaMalloc(&made.data, halfpix_tensor_bytes(like)), cudaSuccess);
    return made;
}

halfpix_tensor noise_on_gpu(halfpix_tensor like, uint64_t seed)
{
    halfpix_tensor made = blank_on_gpu(&like);
    fill_randomly(&made, &(test_random){seed});
    return made;
}

halfpix_tensor *on_cpu(const char *text, halfpix_tensor input)
{
    halfpix_context *context = halfpix_context_new(1);
    input.device.type = HALFPIX_CPU;
    halfpix_tensor *result = run_text(context, text, (halfpix_input){.tensor = &input});
    halfpix_context_free(context);
    return result;
}

void trial_make(trial *self, const char *text, halfpix_tensor like, uint64_t seed)
{
    halfpix_context *context = halfpix_context_new(1);
    self->chain = parse(context, text);
    halfpix_context_free(context);
    like.shape = memcpy(self->shape, like.shape, like.ndim * sizeof *like.shape);
    self->input = noise_on_gpu(like, seed);
    self->want = on_cpu(text, self->input);
    self->result = blank_on_gpu(self->want);
}

void trial_run(const trial *self, halfpix_context *context)
{
    run_into(context, self->chain, &self->input, &self->result);
}

void trial_check(const trial *self)
{
    assert_true(same(&self->result, self->want));
    memset(self->result.data, 0xff, halfpix_tensor_bytes(self->want));
}

void trial_free(trial *self)
{
    cudaFree(self->input.data);
    cudaFree(self->result.data);
    halfpix_tensor_free(self->want);
    halfpix_chain_free(self->chain);
}
