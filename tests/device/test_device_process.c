/* Streams, devices, fork and failures: what a call on a GPU must leave as it found it. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device.h"

#define SHRINK "resize --size 13x7 then normalize --mean 0.5 --std 2"
#define PICTURE TENSOR(NULL, HALFPIX_FLOAT, 32, 3, 20, 31)

TEST(work_runs_in_its_streams_order_and_no_sooner)
{
    cudaStream_t stream = new_stream();
    halfpix_context *context = gpu_context(1, stream);
    trial one;
    trial_make(&one, SHRINK, PICTURE, 1);
    size_t bytes = halfpix_tensor_bytes(&one.input);
    cudaMemsetAsync(one.result.data, 0, halfpix_tensor_bytes(one.want), stream);
    trial_run(&one, context);
    cudaMemsetAsync(one.input.data, 0, bytes, stream);
    assert_int_equal(*(uint32_t *)one.result.data, UINT32_MAX);
    cudaStreamSynchronize(stream);
    trial_check(&one);
    trial_free(&one);
    cudaStreamDestroy(stream);
    halfpix_context_free(context);
}

/* The second call needs the tables that the first has yet to send, and the third frees the buffers
 * of both. */
static void change_streams(void)
{
    halfpix_context *context = halfpix_context_new(1);
    trial trials[3];
    cudaStream_t streams[3];
    for (int i = 0; i < 3; i++) {
        trial_make(&trials[i], SHRINK, TENSOR(NULL, HALFPIX_FLOAT, 32, 3, 20, i < 2 ? 31 : 91), i);
        set_stream(context, 0, streams[i] = new_stream());
        run_into(context, trials->chain, &trials[i].input, &trials[i].result);
    }
    for (int i = 2; i >= 0; i--) {
        cudaStreamSynchronize(streams[i]);
        trial_check(&trials[i]);
        cudaStreamDestroy(streams[i]);
        trial_free(&trials[i]);
    }
    halfpix_context_free(context);
}

TEST(a_new_stream_follows_the_work_on_the_old)
{
    change_streams();
    setenv("HALFPIX_SHIM_POOLS", "0", 1);
    change_streams();
    unsetenv("HALFPIX_SHIM_POOLS");
}

TEST(the_chain_the_input_and_the_stream_may_go_before_the_work_has_run)
{
    const char *text = "warp-grid --grid " GRID;
    cudaStream_t stream = new_stream();
    halfpix_context *context = halfpix_context_new(2);
    halfpix_input bytes = read_file(PHOTO);
    halfpix_tensor *want = run_text(context, text, bytes);
    set_stream(context, 0, stream);
    halfpix_tensor *got = run_text(context, text, bytes);
    free((void *)bytes.bytes);
    cudaStreamDestroy(stream);
    assert_false(same(got, want));
    halfpix_context_free(context);
    assert_true(same(got, want));
    halfpix_tensor_free(got);
    halfpix_tensor_free(want);
}

/* Returns its argument if all calls succeed and leave the thread's current device alone. */
static void *use_second_gpu(void *want)
{
    int current = shim_current_device();
    halfpix_context *context = halfpix_context_new(2);
    halfpix_chain *chain = NULL;
    halfpix_input inputs[] = {{PHOTO}, {PHOTO}};
    halfpix_tensor *got = NULL;
    bool ok = !halfpix_chain_parse(context, SHRINK, &chain) &&
              !halfpix_context_set_stream(context, 0, NULL) &&
              !halfpix_context_set_stream(context, 1, NULL) && shim_current_device() == current &&
              !halfpix_batch_run(context, chain, inputs, 2, &got) &&
              shim_current_device() == current && got->device.id == 1;
    halfpix_context_free(context);
    ok = ok && shim_current_device() == current && same(got, want);
    halfpix_tensor_free(got);
    halfpix_chain_free(chain);
    return ok && shim_current_device() == current ? want : NULL;
}

TEST(the_callers_current_device_stays_even_if_it_has_none)
{
    halfpix_context *context = halfpix_context_new(1);
    halfpix_chain *chain = parse(context, SHRINK);
    halfpix_input inputs[] = {{PHOTO}, {PHOTO}};
    halfpix_tensor *want;
    expect(context, halfpix_batch_run(context, chain, inputs, 2, &want), HALFPIX_OK, "");
    assert_non_null(use_second_gpu(want));
    pthread_t thread;
    void *outcome = NULL;
    assert_int_equal(pthread_create(&thread, NULL, use_second_gpu, want), 0);
    pthread_join(thread, &outcome);
    assert_non_null(outcome);
    halfpix_tensor_free(want);
    halfpix_chain_free(chain);
    halfpix_context_free(context);
}

static bool child_behaves(halfpix_context *context, const trial *one, halfpix_tensor *result)
{
    shim_counts before = shim_count();
    halfpix_input input = {.tensor = &one->input};
    halfpix_tensor *made;
    bool ok = halfpix_run_into(context, one->chain, &input, &one->result) == HALFPIX_GPU_FAILED &&
              strstr(halfpix_message(context), "forked") &&
              halfpix_run(context, one->chain, &input, &made) == HALFPIX_GPU_FAILED &&
              halfpix_context_set_stream(context, 1, NULL) == HALFPIX_UNSUPPORTED &&
              strstr(halfpix_message(context), "forked") &&
              halfpix_run(context, one->chain, &(halfpix_input){PHOTO}, &made) == HALFPIX_OK &&
              made->device.type == HALFPIX_CPU;
    halfpix_tensor_free(result);
    halfpix_context_free(context);
    shim_counts after = shim_count();
    return ok && memcmp(&before, &after, sizeof after) == 0;
}

TEST(a_child_of_fork_is_refused_and_leaves_cuda_alone)
{
    halfpix_context *context = gpu_context(1, NULL);
    trial one;
    trial_make(&one, SHRINK, PICTURE, 1);
    halfpix_tensor *got = run(context, one.chain, (halfpix_input){.tensor = &one.input});
    pid_t child = fork();
    if (child == 0)
        _exit(!child_behaves(context, &one, got));
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    halfpix_context_free(context);
    assert_true(same(got, one.want));
    halfpix_tensor_free(got);
    trial_free(&one);
}

TEST(tensors_in_the_wrong_place_are_refused)
{
    trial one;
    trial_make(&one, SHRINK, PICTURE, 1);
    halfpix_context *context = halfpix_context_new(1);
    halfpix_tensor given = one.input, described;
    halfpix_input input = {.tensor = &given};
    expect(context, halfpix_describe(context, one.chain, &input, &described), HALFPIX_UNSUPPORTED,
           "the input is on cuda:0; call halfpix_context_set_stream");
    set_stream(context, 1, NULL);
    expect(context, halfpix_run_into(context, one.chain, &(halfpix_input){PHOTO}, &one.result),
           HALFPIX_UNSUPPORTED, "the result is on cuda:0, but the call runs on cuda:1");
    set_stream(context, 0, NULL);
    expect(context, halfpix_describe(context, one.chain, &input, &described), HALFPIX_OK, "");
    assert_int_equal(described.device.type, HALFPIX_CUDA);
    expect(context, halfpix_run_into(context, one.chain, &input, one.want), HALFPIX_BAD_ARGUMENT,
           "the input is on a GPU, but the result is not");
    described.data = given.data;
    expect(context, halfpix_run_into(context, one.chain, &input, &described), HALFPIX_BAD_ARGUMENT,
           "overlaps");
    given.byte_offset = 2;
    expect(context, halfpix_run_into(context, one.chain, &input, &one.result), HALFPIX_BAD_ARGUMENT,
           "not aligned");

    expect(context, halfpix_context_set_stream(context, -2, NULL), HALFPIX_BAD_ARGUMENT,
           "no GPU -2");
    expect(context, halfpix_context_set_stream(context, 2, NULL), HALFPIX_UNSUPPORTED, "no GPU 2");
    expect(context, halfpix_describe(context, one.chain, &(halfpix_input){PHOTO}, &described),
           HALFPIX_OK, "");
    assert_int_equal(described.device.type, HALFPIX_CPU);
    halfpix_context_free(context);
    trial_free(&one);
}

TEST(a_stream_that_a_graph_is_capturing_is_refused)
{
    cudaStream_t stream = new_stream();
    halfpix_context *context = gpu_context(1, stream);
    trial one;
    trial_make(&one, SHRINK, PICTURE, 1);
    halfpix_input input = {.tensor = &one.input};
    shim_set_capture(stream, cudaStreamCaptureStatusActive);
    expect(context, halfpix_run_into(context, one.chain, &input, &one.result), HALFPIX_GPU_FAILED,
           "captured in a CUDA graph");
    shim_set_capture(stream, cudaStreamCaptureStatusNone);
    trial_run(&one, context);
    halfpix_context_free(context);
    trial_check(&one);
    trial_free(&one);
    cudaStreamDestroy(stream);
}

TEST(a_context_goes_on_after_the_gpu_fails)
{
    cudaSetDevice(1);
    cudaStream_t foreign = new_stream();
    cudaSetDevice(0);
    halfpix_context *context = gpu_context(2, foreign);
    trial one;
    trial_make(&one, SHRINK, PICTURE, 1);
    halfpix_input inputs[] = {{PHOTO}, {PHOTO}, {PHOTO}};
    halfpix_tensor all = blank_on_gpu(&TENSOR(NULL, HALFPIX_FLOAT, 32, 3, 3, 7, 13)), *made;
    expect(context, halfpix_batch_run_into(context, one.chain, inputs, 3, &all), HALFPIX_GPU_FAILED,
           "cuda:0 failed: invalid argument; try the CPU");
    set_stream(context, 0, NULL);

    trial_run(&one, context);
    setenv("HALFPIX_SHIM_MEMORY", "1000", 1);
    expect(context, halfpix_batch_run_into(context, one.chain, inputs, 3, &all), HALFPIX_NO_MEMORY,
           "cuda:0 is out of memory");
    expect(context, halfpix_run(context, one.chain, inputs, &made), HALFPIX_NO_MEMORY,
           "out of memory on cuda:0");
    unsetenv("HALFPIX_SHIM_MEMORY");
    for (int again = 0; again < 2; again++) {
        if (again)
            trial_run(&one, context);
        cudaStreamSynchronize(NULL);
        trial_check(&one);
    }
    halfpix_context_free(context);
    trial_free(&one);
    cudaFree(all.data);
    cudaStreamDestroy(foreign);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_runs_in_its_streams_order_and_no_sooner),
        cmocka_unit_test(a_new_stream_follows_the_work_on_the_old),
        cmocka_unit_test(the_chain_the_input_and_the_stream_may_go_before_the_work_has_run),
        cmocka_unit_test(the_callers_current_device_stays_even_if_it_has_none),
        cmocka_unit_test(a_child_of_fork_is_refused_and_leaves_cuda_alone),
        cmocka_unit_test(tensors_in_the_wrong_place_are_refused),
        cmocka_unit_test(a_stream_that_a_graph_is_capturing_is_refused),
        cmocka_unit_test(a_context_goes_on_after_the_gpu_fails),
    };
    return cmocka_run_group_tests(tests, set_up_gpus, NULL);
}
