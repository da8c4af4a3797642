/* Results on a GPU have the CPU's bits and, under --strict, its warnings. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "tests/host/stride_cases.h"

static bool is_aligned(const halfpix_tensor *tensor)
{
    return ((uintptr_t)tensor->data + tensor->byte_offset) % (tensor->dtype.bits / 8) == 0;
}

/* What a GPU cannot hold stays on the CPU, so inputs come from both. */
static void run_on_gpu(halfpix_context *context, const halfpix_chain *chain, const array *in,
                       const array *out)
{
    halfpix_tensor input = in->tensor, result = out->tensor;
    if (is_aligned(&result))
        result.device.type = HALFPIX_CUDA;
    if (is_aligned(&result) && is_aligned(&input))
        input.device.type = HALFPIX_CUDA;
    shim_adopt(in->mapping, in->mapped_bytes);
    shim_adopt(out->mapping, out->mapped_bytes);
    set_stream(context, 0, NULL);
    run_into(context, chain, &input, &result);
    set_stream(context, -1, NULL);
    shim_disown(in->mapping);
    shim_disown(out->mapping);
}

TEST(any_type_and_arrangement)
{
    check_stride_cases(&(strided_runner){run_on_gpu, .other_back_end = true}, 30, 0);
}

TEST(shapes_that_are_no_pictures)
{
    const halfpix_tensor likes[] = {TENSOR(NULL, HALFPIX_FLOAT, 32, 2 * 16384),
                                    TENSOR(NULL, HALFPIX_FLOAT, 32, 16384 + 9),
                                    TENSOR(NULL, HALFPIX_INT, 64, 7, 2341),
                                    TENSOR(NULL, HALFPIX_BFLOAT, 16, 3, 5),
                                    TENSOR(NULL, HALFPIX_FLOAT, 32, 3, 0),
                                    {.dtype = {HALFPIX_FLOAT, 32, 1}, .shape = &(int64_t){0}}};
    halfpix_context *context = gpu_context(1, NULL);
    for (size_t i = 0; i < COUNT(likes); i++) {
        trial one;
        trial_make(&one, i % 2 ? "convert-bf16" : "convert-fp16", likes[i], i);
        trial_run(&one, context);
        cudaStreamSynchronize(NULL);
        trial_check(&one);
        trial_free(&one);
    }
    halfpix_context_free(context);
}

TEST(steps_that_change_the_items)
{
    static const char *const texts[] = {
        "tile --size 16x8 --overlap 3", "tile --size 9x9 --keep-type", "patchify --size 4",
        "patchify --size 4 --keep-type",
        "tile --size 16x8 --overlap 4 then stitch --size 40x20 --overlap 4 --blend linear"};
    halfpix_context *context = gpu_context(1, NULL);
    for (size_t i = 0; i < COUNT(texts); i++) {
        trial one;
        trial_make(&one, texts[i], TENSOR(NULL, HALFPIX_INT, 32, 2, 3, 20, 40), i);
        trial_run(&one, context);
        cudaStreamSynchronize(NULL);
        trial_check(&one);
        trial_free(&one);
    }
    halfpix_context_free(context);
}

TEST(a_batch_of_files_bytes_and_tensors_of_different_sizes)
{
    halfpix_tensor there = noise_on_gpu(TENSOR(NULL, HALFPIX_UINT, 8, 3, 50, 61), 1), here = there;
    here.device.type = HALFPIX_CPU;
    halfpix_input bytes = read_file(PROGRESSIVE), inputs[28];
    halfpix_input kinds[] = {{PHOTO},           {CARD},           {GRAY}, {PALETTE}, bytes,
                             {.tensor = &here}, {.tensor = &here}};
    for (size_t i = 0; i < COUNT(inputs); i++)
        inputs[i] = kinds[i % COUNT(kinds)];
    halfpix_context *context = halfpix_context_new(3);
    halfpix_chain *chain = parse(context, "resize --short 24 --channels rgb then crop --size 21x21 "
                                          "then normalize --mean 0.4 --std 0.3 then convert-fp16");
    halfpix_tensor *want, *got;
    expect(context, halfpix_batch_run(context, chain, inputs, COUNT(inputs), &want), HALFPIX_OK,
           "");
    inputs[6].tensor = inputs[13].tensor = &there;
    enum { STREAMS = 3 };
    cudaStream_t streams[STREAMS] = {new_stream(), NULL, cudaStreamPerThread};
    for (int i = 0; i < STREAMS; i++) {
        set_stream(context, 0, streams[i]);
        expect(context, halfpix_batch_run(context, chain, inputs, COUNT(inputs), &got), HALFPIX_OK,
               "");
        assert_int_equal(got->device.type, HALFPIX_CUDA);
        cudaStreamSynchronize(streams[i]);
        assert_true(same(got, want));
        /* Work that is on the stream already comes first, on every thread. */
        cudaMemsetAsync(got->data, 0, halfpix_tensor_bytes(got), streams[i]);
        expect(context, halfpix_batch_run_into(context, chain, inputs, COUNT(inputs), got),
               HALFPIX_OK, "");
        cudaDeviceSynchronize();
        assert_true(same(got, want));
        halfpix_tensor_free(got);
    }
    inputs[9].path = "missing.png";
    expect(context, halfpix_batch_run(context, chain, inputs, COUNT(inputs), &got),
           HALFPIX_BAD_INPUT, "input 9: missing.png");
    cudaStreamDestroy(streams[0]);
    halfpix_tensor_free(want);
    halfpix_chain_free(chain);
    halfpix_context_free(context);
    cudaFree(there.data);
    free((void *)bytes.bytes);
}

/* The GPU must have the CPU's first warning as its error under --strict, and otherwise none. */
static void check_warning(const char *text, halfpix_tensor given, const char *part)
{
    halfpix_context *context = halfpix_context_new(1);
    halfpix_tensor *want = run_text(context, text, (halfpix_input){.tensor = &given});
    char warning[600], strict[200];
    assert_non_null(halfpix_warning(context, 0));
    snprintf(warning, sizeof warning, "%s", halfpix_warning(context, 0));
    assert_non_null(strstr(warning, part));

    halfpix_tensor there = blank_on_gpu(&given), *got;
    memcpy(there.data, given.data, halfpix_tensor_bytes(&given));
    set_stream(context, 0, NULL);
    snprintf(strict, sizeof strict, "%s --strict", text);
    halfpix_chain *chain = parse(context, strict);
    got = run_text(context, text, (halfpix_input){.tensor = &there});
    assert_null(halfpix_warning(context, 0));
    cudaStreamSynchronize(NULL);
    assert_true(same(got, want));
    expect(context, halfpix_run_into(context, chain, &(halfpix_input){.tensor = &there}, got),
           HALFPIX_BAD_INPUT, warning);
    expect(context, halfpix_run_into(context, chain, &(halfpix_input){.tensor = &given}, got),
           HALFPIX_BAD_INPUT, warning);
    memset(there.data, 0, halfpix_tensor_bytes(&there));
    run_into(context, chain, &there, got);

    halfpix_tensor_free(got);
    halfpix_tensor_free(want);
    halfpix_chain_free(chain);
    halfpix_context_free(context);
    cudaFree(there.data);
}

TEST(only_strict_counts_samples)
{
    float large[] = {1, 7e4f, -1e9f, 2};
    double huge[] = {1e300, -1e39, 3e38, 0.1};
    int64_t wide[] = {(1 << 24) + 1, INT64_MAX, INT64_MIN, -(1 << 24) - 3, 1 << 30, -2049};
    uint64_t unsigned_wide[] = {UINT64_MAX, UINT64_C(1) << 63, 5, (UINT64_C(1) << 63) + 1};
    int16_t narrow[] = {2049, -2051, 2048, INT16_MIN};
    check_warning("convert-fp16", TENSOR(large, HALFPIX_FLOAT, 32, 2, 2), "2 finite values");
    check_warning("flip --dtype fp32", TENSOR(huge, HALFPIX_FLOAT, 64, 2, 2), "2 finite fp64");
    check_warning("flip --dtype fp32", TENSOR(wide, HALFPIX_INT, 64, 2, 3), "3 large integers");
    check_warning("flip --dtype fp32", TENSOR(unsigned_wide, HALFPIX_UINT, 64, 2, 2),
                  "2 large integers");
    check_warning("flip --dtype fp16", TENSOR(narrow, HALFPIX_INT, 16, 2, 2), "2 large integers");
}

TEST(other_warnings_need_no_strict)
{
    halfpix_context *context = gpu_context(1, NULL);
    halfpix_input cut = read_file(PHOTO);
    cut.size -= 300;
    halfpix_tensor_free(run_text(context, "flip --allow-truncated", cut));
    assert_non_null(halfpix_warning(context, 0));
    assert_non_null(strstr(halfpix_warning(context, 0), "truncated"));
    free((void *)cut.bytes);
    halfpix_context_free(context);
}

TEST(side_inputs_on_the_gpu_or_the_host_give_the_cpus_bits)
{
    halfpix_context *context = gpu_context(1, NULL), *cpu = halfpix_context_new(1);
    halfpix_chain *chain = parse(context, "warp-grid --grid @g then combine --op add --with @w");
    halfpix_tensor input = noise_on_gpu(TENSOR(NULL, HALFPIX_FLOAT, 32, 3, 20, 24), 1);
    halfpix_tensor sides[] = {noise_on_gpu(TENSOR(NULL, HALFPIX_FLOAT, 32, 9, 8, 2), 2),
                              noise_on_gpu(TENSOR(NULL, HALFPIX_UINT, 8, 3, 1, 8), 3)};
    halfpix_binding bindings[] = {{"g", {.tensor = &sides[0]}}, {"w", {.tensor = &sides[1]}}};
    halfpix_tensor *got[3];
    for (int i = 0; i < 3; i++) { /* all on the GPU, then only the input, then nothing */
        halfpix_context *used = i < 2 ? context : cpu;
        sides[0].device.type = sides[1].device.type = i < 1 ? HALFPIX_CUDA : HALFPIX_CPU;
        input.device.type = i < 2 ? HALFPIX_CUDA : HALFPIX_CPU;
        halfpix_chain *bound;
        expect(used, halfpix_chain_bind(used, chain, bindings, 2, &bound), HALFPIX_OK, "");
        size_t before = shim_count().copied_bytes;
        got[i] = run(used, bound, (halfpix_input){.tensor = &input});
        bool sent = shim_count().copied_bytes - before >= halfpix_tensor_bytes(&sides[0]);
        assert_int_equal(sent, i == 1);
        if (i == 0)
            expect(cpu, halfpix_run(cpu, bound, &(halfpix_input){PHOTO}, &got[2]),
                   HALFPIX_BAD_ARGUMENT, "@g is on a GPU, but the result is not");
        halfpix_chain_free(bound);
    }
    halfpix_context_free(context);
    assert_true(same(got[0], got[2]) && same(got[1], got[2]));
    for (int i = 0; i < 3; i++)
        halfpix_tensor_free(got[i]);
    cudaFree(input.data);
    cudaFree(sides[0].data);
    cudaFree(sides[1].data);
    halfpix_chain_free(chain);
    halfpix_context_free(cpu);
}

TEST(items_that_are_left_out_leave_no_gap_on_any_stream)
{
    halfpix_context *cpu = halfpix_context_new(1);
    halfpix_chain *small = parse(cpu, "resize --size 9x7"), *cut = parse(cpu, "crop --size 9x7");
    const halfpix_chain *chains[] = {small, small, cut, cut, small};
    halfpix_input inputs[] = {{"missing"}, {PHOTO}, {GRAY}, {PHOTO}, {PROGRESSIVE}};
    halfpix_status outcomes[COUNT(inputs)];
    halfpix_tensor *want, *got;
    expect(cpu, halfpix_each_run(cpu, chains, inputs, 5, outcomes, &want), HALFPIX_OK, "");
    assert_int_equal(want->shape[0], 3);
    cudaStream_t streams[] = {NULL, cudaStreamPerThread};
    for (size_t i = 0; i < 2; i++) {
        halfpix_context *context = gpu_context(3, streams[i]);
        expect(context, halfpix_each_run(context, chains, inputs, 5, outcomes, &got), HALFPIX_OK,
               "");
        cudaStreamSynchronize(streams[i]);
        assert_true(same(got, want));
        halfpix_tensor_free(got);
        halfpix_context_free(context);
    }
    halfpix_tensor_free(want);
    halfpix_chain_free(small);
    halfpix_chain_free(cut);
    halfpix_context_free(cpu);
}

TEST(fp64_is_rounded_once_to_fp16)
{
    halfpix_context *context = gpu_context(1, NULL);
    halfpix_tensor input = blank_on_gpu(&TENSOR(NULL, HALFPIX_FLOAT, 64, 2));
    memcpy(input.data, (double[]){65519.999, 1 + 0x1p-11 + 0x1p-40}, 2 * sizeof(double));
    halfpix_tensor *got = run_text(context, "convert-fp16", (halfpix_input){.tensor = &input});
    halfpix_context_free(context);
    assert_memory_equal(got->data, ((uint16_t[]){0x7bff, 0x3c01}), 2 * sizeof(uint16_t));
    halfpix_tensor_free(got);
    cudaFree(input.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_type_and_arrangement),
        cmocka_unit_test(shapes_that_are_no_pictures),
        cmocka_unit_test(steps_that_change_the_items),
        cmocka_unit_test(a_batch_of_files_bytes_and_tensors_of_different_sizes),
        cmocka_unit_test(side_inputs_on_the_gpu_or_the_host_give_the_cpus_bits),
        cmocka_unit_test(items_that_are_left_out_leave_no_gap_on_any_stream),
        cmocka_unit_test(fp64_is_rounded_once_to_fp16),
        cmocka_unit_test(only_strict_counts_samples),
        cmocka_unit_test(other_warnings_need_no_strict),
    };
    return cmocka_run_group_tests(tests, set_up_gpus, NULL);
}
