/* What calls ask of CUDA: launches, copies, allocations, waits and memory. */
#include <stdio.h>

#include "device.h"

static shim_counts since(shim_counts before)
{
    shim_counts now = shim_count();
    return (shim_counts){now.launches - before.launches,
                         now.copies - before.copies,
                         now.copied_bytes - before.copied_bytes,
                         now.allocations - before.allocations,
                         now.waits - before.waits,
                         now.device_bytes - before.device_bytes};
}

static void expect_launches_alone(shim_counts asked, const char *text)
{
    if (!asked.launches || asked.copies || asked.allocations || asked.waits)
        fail_msg("%s: %zu launches, %zu copies, %zu allocations and %zu waits", text,
                 asked.launches, asked.copies, asked.allocations, asked.waits);
}

TEST(a_repeated_call_is_launches_alone)
{
    static const char *const texts[] = {
        "resize --size 16x12 --mode bicubic",
        "resize --size 99x77 --mode bilinear",
        "resize --size 1x1 --mode lanczos --fast-decode",
        "resize --size 21x9 --exact pillow",
        "resize --short 20 then crop --size 16x16 then normalize --mean 0.5 then convert-fp16",
        "pad --pad 3 --mode reflect --layout hwc",
        "warp-grid --rotate 20",
        ("warp-grid --grid " GRID),
        "normalize --matrix 0.3,0.6,0.1",
        "tile --size 16x16 --overlap 4 then stitch --size 41x30 --overlap 4 --blend linear",
        "patchify --size 1",
    };
    cudaStream_t streams[] = {new_stream(), new_stream()};
    halfpix_context *context = gpu_context(2, streams[0]);
    for (size_t i = 0; i < COUNT(texts); i++) {
        trial one;
        trial_make(&one, texts[i], TENSOR(NULL, HALFPIX_UINT, 8, 2, 3, 30, 41), i);
        shim_counts before = shim_count();
        trial_run(&one, context);
        assert_int_equal(since(before).waits, 0);
        for (int again = 0; again < 3; again++) {
            cudaDeviceSynchronize();
            trial_check(&one);
            before = shim_count();
            set_stream(context, 0, streams[again % 2]);
            trial_run(&one, context);
            expect_launches_alone(since(before), texts[i]);
        }
        cudaDeviceSynchronize();
        trial_free(&one);
    }
    halfpix_context_free(context);
    cudaStreamDestroy(streams[0]);
    cudaStreamDestroy(streams[1]);
}

TEST(so_are_chains_and_sizes_that_take_turns_and_batches_on_the_gpu)
{
    halfpix_context *context = gpu_context(3, NULL);
    trial small, large;
    trial_make(&small, "resize --size 8x8", TENSOR(NULL, HALFPIX_FLOAT, 16, 3, 20, 24), 1);
    trial_make(&large, "pad --pad 1", TENSOR(NULL, HALFPIX_FLOAT, 16, 3, 50, 33), 2);
    halfpix_input inputs[] = {
        {.tensor = &small.input}, {.tensor = &large.input}, {.tensor = &small.input}};
    halfpix_tensor all = blank_on_gpu(&TENSOR(NULL, HALFPIX_FLOAT, 16, 3, 3, 8, 8));
    for (int round = 0; round < 3; round++) {
        shim_counts before = shim_count();
        trial_run(&small, context);
        trial_run(&large, context);
        expect(context, halfpix_batch_run_into(context, small.chain, inputs, COUNT(inputs), &all),
               HALFPIX_OK, "");
        if (round > 0)
            expect_launches_alone(since(before), "in turns");
    }
    halfpix_context_free(context);
    trial_check(&small);
    trial_check(&large);
    trial_free(&small);
    trial_free(&large);
    cudaFree(all.data);
}

TEST(rows_of_a_multiple_of_8_samples_are_used_where_they_lie)
{
    halfpix_context *context = gpu_context(1, NULL);
    for (int i = 0; i < 4; i++) {
        trial one;
        int odd = i % 2;
        trial_make(&one, i < 2 ? "flip" : "convert-fp16",
                   TENSOR(NULL, HALFPIX_FLOAT, 32, 3, 96, 80 + odd), 1);
        shim_counts before = shim_count();
        trial_run(&one, context);
        assert_int_equal(since(before).launches, odd ? 3 : 1);
        cudaStreamSynchronize(NULL);
        trial_check(&one);
        trial_free(&one);
    }
    halfpix_context_free(context);
}

TEST(images_cross_the_bus_as_bytes_and_a_grid_once)
{
    halfpix_context *context = gpu_context(1, NULL);
    halfpix_chain *chain = parse(context, "warp-grid --grid " GRID " --channels rgb");
    halfpix_input inputs[] = {{PHOTO}, {PHOTO}, {GRAY}, {PALETTE}};
    halfpix_tensor *first = run(context, chain, inputs[0]);
    halfpix_tensor all;
    expect(context, halfpix_batch_describe(context, chain, inputs, 4, &all), HALFPIX_OK, "");
    all = blank_on_gpu(&all);
    shim_counts before = shim_count();
    expect(context, halfpix_batch_run_into(context, chain, inputs, 4, &all), HALFPIX_OK, "");
    /* Rows of 133 samples are padded to 136, and the new plans have a few small tables. */
    size_t rows = (size_t)100 * (3 + 3 + 1 + 4);
    assert_in_range(since(before).copied_bytes, rows * 133, rows * 136 + 3000);
    assert_int_equal(since(before).waits, 0);
    halfpix_tensor_free(first);
    cudaFree(all.data);
    halfpix_chain_free(chain);
    halfpix_context_free(context);
}

static size_t held_after_pads(halfpix_context *context, const trial *with, int first, int end)
{
    for (int i = first; i < end; i++) {
        char text[60];
        snprintf(text, sizeof text, "pad --pad 1 --value %d", i);
        halfpix_chain *chain = parse(context, text);
        run_into(context, chain, &with->input, &with->result);
        halfpix_chain_free(chain);
        cudaStreamSynchronize(NULL);
    }
    return shim_count().device_bytes;
}

TEST(memory_is_bounded_and_all_given_back)
{
    size_t at_first = shim_count().device_bytes;
    halfpix_context *context = gpu_context(1, NULL);
    trial small, large;
    trial_make(&small, "pad --pad 1", TENSOR(NULL, HALFPIX_FLOAT, 32, 5, 5), 1);
    trial_make(&large, "crop --size 8x8", TENSOR(NULL, HALFPIX_FLOAT, 32, 1100, 1101), 1);
    size_t settled = held_after_pads(context, &small, 0, 600);
    assert_int_equal(held_after_pads(context, &small, 600, 700), settled);
    trial_run(&large, context);
    assert_true(shim_count().device_bytes > settled + halfpix_tensor_bytes(&large.input));
    assert_in_range(held_after_pads(context, &small, 700, 800), settled, settled + 1000);
    halfpix_context_free(context);
    trial_check(&large);
    trial_free(&small);
    trial_free(&large);
    assert_int_equal(shim_count().device_bytes, at_first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_repeated_call_is_launches_alone),
        cmocka_unit_test(so_are_chains_and_sizes_that_take_turns_and_batches_on_the_gpu),
        cmocka_unit_test(rows_of_a_multiple_of_8_samples_are_used_where_they_lie),
        cmocka_unit_test(images_cross_the_bus_as_bytes_and_a_grid_once),
        cmocka_unit_test(memory_is_bounded_and_all_given_back),
    };
    return cmocka_run_group_tests(tests, set_up_gpus, NULL);
}
