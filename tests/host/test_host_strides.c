/* However an input and a result lie in memory, the samples are those of plain C order, and no byte
 * outside them is touched. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stride_cases.h"

static void run_into(halfpix_context *context, const halfpix_chain *chain, const array *in,
                     const array *out)
{
    halfpix_input input = {.tensor = &in->tensor};
    expect(context, halfpix_run_into(context, chain, &input, &out->tensor), HALFPIX_OK, "");
}

static void check_instruction_set(const char *name, uint64_t seed)
{
    printf("# %s\n", name);
    setenv("HALFPIX_ISA", name, 1);
    check_stride_cases(&(strided_runner){run_into}, 60, seed);
    unsetenv("HALFPIX_ISA");
}

TEST(any_arrangement_on_each_instruction_set)
{
    check_instruction_set("scalar", 0);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        check_instruction_set("avx2", 1000000);
    if (__builtin_cpu_supports("avx512bw"))
        check_instruction_set("avx512", 2000000);
#elif defined __aarch64__
    check_instruction_set("neon", 1000000);
#endif
}

TEST(rows_that_are_too_far_apart_for_32_bit_offsets)
{
    static uint8_t samples[4 * 8 * 34];
    halfpix_tensor packed = TENSOR(samples, HALFPIX_UINT, 8, 4, 8, 34);
    test_random random = {1};
    fill_randomly(&packed, &random);
    halfpix_context *context = halfpix_context_new(1);
    halfpix_chain *chain = parse(context, "resize --size 45x6 --exact opencv");
    halfpix_tensor *want = run(context, chain, (halfpix_input){.tensor = &packed});
    for (int i = 0; i < 30; i++) {
        array in;
        array_make(&in, &packed, 1, VAST, &random);
        array_write(&in, samples);
        halfpix_tensor *got = run(context, chain, (halfpix_input){.tensor = &in.tensor});
        assert_true(same(got, want));
        halfpix_tensor_free(got);
        array_free(&in);
    }
    halfpix_tensor_free(want);
    halfpix_chain_free(chain);
    halfpix_context_free(context);
}

/* A decoder may write straight to the result. */
TEST(files_and_batches_go_into_any_arrangement)
{
    static const char *const texts[] = {
        "convert-fp32 --depth 8 --layout hwc", "convert-fp32 --depth 8 --layout chw",
        "convert-fp16 --layout chw", "resize --size 9x7 --layout hwc"};
    static const char *const paths[] = {PHOTO, GRAY, PALETTE, HALVES};
    halfpix_context *context = halfpix_context_new(2);
    test_random random = {1};
    for (size_t i = 0; i < COUNT(texts) * COUNT(paths); i++) {
        const char *text = texts[i % COUNT(texts)], *path = paths[i / COUNT(texts)];
        halfpix_chain *chain = parse(context, text);
        halfpix_input inputs[] = {{.path = path}, {.path = path}};
        halfpix_tensor *want;
        expect(context, halfpix_batch_run(context, chain, inputs, 2, &want), HALFPIX_OK, "");
        halfpix_tensor got = *want;
        got.data = malloc(halfpix_tensor_bytes(want));
        for (arrangement how = PADDED; how < BROADCAST; how++) {
            array out;
            array_make(&out, want, strstr(text, "hwc") ? 2 : 1, how, &random);
            expect(context, halfpix_batch_run_into(context, chain, inputs, 2, &out.tensor),
                   HALFPIX_OK, "");
            array_take(&out, got.data);
            if (!same(&got, want) || !array_is_blank(&out))
                fail_msg("%s of %s into arrangement %d", text, path, how);
            array_free(&out);
        }
        free(got.data);
        halfpix_tensor_free(want);
        halfpix_chain_free(chain);
    }
    halfpix_context_free(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_arrangement_on_each_instruction_set),
        cmocka_unit_test(rows_that_are_too_far_apart_for_32_bit_offsets),
        cmocka_unit_test(files_and_batches_go_into_any_arrangement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
