/* What each call promises, for good arguments and bad. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arrays.h"

static halfpix_context *context;

TEST(a_tensor_has_the_layout_of_dlpack)
{
    assert_int_equal(offsetof(halfpix_tensor, device), 8);
    assert_int_equal(offsetof(halfpix_tensor, ndim), 16);
    assert_int_equal(offsetof(halfpix_tensor, dtype), 20);
    assert_int_equal(offsetof(halfpix_tensor, shape), 24);
    assert_int_equal(offsetof(halfpix_tensor, strides), 32);
    assert_int_equal(offsetof(halfpix_tensor, byte_offset), 40);
    assert_int_equal(sizeof(halfpix_tensor), 48);
    assert_int_equal(sizeof(halfpix_input), 32);
    assert_int_equal(halfpix_tensor_bytes(&TENSOR(NULL, HALFPIX_BFLOAT, 16, 3, 5)), 30);
    assert_int_equal(halfpix_tensor_bytes(&TENSOR(NULL, HALFPIX_UINT, 8, INT64_MAX, 2)), SIZE_MAX);
}

TEST(a_path_its_bytes_and_its_samples_give_the_same)
{
    halfpix_chain *chain = parse(context, "resize --short 20 then crop --size 16x9");
    halfpix_input path = {.path = PHOTO}, bytes = read_file(PHOTO);
    halfpix_tensor *levels = run_text(context, "convert-fp32 --depth 8", path), described;
    halfpix_tensor *want = run(context, chain, path);
    halfpix_input inputs[] = {path, bytes, {.tensor = levels}};
    for (size_t i = 0; i < COUNT(inputs); i++) {
        float samples[3 * 9 * 16] = {0};
        expect(context, halfpix_describe(context, chain, &inputs[i], &described), HALFPIX_OK, "");
        assert_null(described.data);
        assert_memory_equal(described.shape, ((int64_t[]){3, 9, 16}), 3 * sizeof(int64_t));
        assert_memory_equal(described.strides, ((int64_t[]){144, 16, 1}), 3 * sizeof(int64_t));
        described.data = samples;
        expect(context, halfpix_run_into(context, chain, &inputs[i], &described), HALFPIX_OK, "");
        assert_true(same(&described, want));
        assert_int_equal(halfpix_failed_input(context), -1);
    }
    free((void *)bytes.bytes);
    halfpix_tensor_free(levels);
    halfpix_tensor_free(want);
    halfpix_chain_free(chain);
}

/* Each new chain is likely to lie where the one before it did. */
TEST(a_context_never_confuses_the_plans_that_it_keeps)
{
    uint8_t samples[12 * 12];
    for (size_t i = 0; i < sizeof samples; i++)
        samples[i] = (uint8_t)(i * 37);
    for (int side = 3; side < 6; side++) {
        char text[64];
        snprintf(text, sizeof text, "resize --size %dx%d", side, side);
        halfpix_chain *chain = parse(context, text);
        for (int i = 0; i < 60; i++) {
            halfpix_input input = {.tensor =
                                       &TENSOR(samples, HALFPIX_UINT, 8, 1 + i * i % 59 % 12, 12)};
            halfpix_context *fresh = halfpix_context_new(1);
            halfpix_tensor *got = run(context, chain, input), *want = run(fresh, chain, input);
            assert_true(same(got, want));
            halfpix_tensor_free(got);
            halfpix_tensor_free(want);
            halfpix_context_free(fresh);
        }
        halfpix_chain_free(chain);
    }
}

TEST(a_conversion_takes_any_rank_and_no_samples)
{
    float one = 1;
    halfpix_tensor scalar = {&one, {HALFPIX_CPU, 0}, 0, {HALFPIX_FLOAT, 32, 1}};
    halfpix_tensor tensors[] = {scalar, TENSOR(&one, HALFPIX_FLOAT, 32, 1, 1, 1, 1, 1, 1, 1),
                                TENSOR(NULL, HALFPIX_FLOAT, 32, 3, 0)};
    for (size_t i = 0; i < COUNT(tensors); i++) {
        halfpix_tensor *got =
            run_text(context, "convert-fp16", (halfpix_input){.tensor = &tensors[i]});
        assert_int_equal(got->ndim, tensors[i].ndim);
        assert_int_equal(halfpix_tensor_bytes(got), tensors[i].data ? 2 : 0);
        assert_true(!tensors[i].data || *(uint16_t *)got->data == 0x3c00);
        halfpix_tensor_free(got);
    }
}

TEST(bfloat16_is_given_and_taken)
{
    float wide[] = {1.00390625f, 1.01171875f, -3}; /* two ties */
    uint16_t narrow[] = {0x3f80, 0x3f82, 0xc040};
    halfpix_tensor from = TENSOR(wide, HALFPIX_FLOAT, 32, 1, 3);
    halfpix_tensor *rounded = run_text(context, "convert-bf16", (halfpix_input){.tensor = &from});
    assert_true(same(rounded, &TENSOR(narrow, HALFPIX_BFLOAT, 16, 1, 3)));
    halfpix_tensor *padded =
        run_text(context, "pad --pad 1,0,0,0", (halfpix_input){.tensor = rounded});
    assert_true(same(padded, &TENSOR(((float[]){0, 1, 1.015625f, -3}), HALFPIX_FLOAT, 32, 1, 4)));
    halfpix_tensor_free(rounded);
    halfpix_tensor_free(padded);
}

static void refuse_chain(const char *text, const char *part)
{
    halfpix_chain *chain = (void *)&chain;
    expect(context, halfpix_chain_parse(context, text, &chain), HALFPIX_BAD_CHAIN, part);
    assert_null(chain);
    assert_int_equal(halfpix_failed_input(context), -1);
}

TEST(words_are_quoted_as_in_a_shell)
{
    /* The message shows what became of the word. */
    static const char *const cases[][2] = {{"'a b'", "a b"},           {"\"a 'b\"", "a 'b"},
                                           {"a\\ b", "a b"},           {"a'b c'\"d\"", "ab cd"},
                                           {"'a\\b'", "a\\b"},         {"\"a\\b\"", "a\\b"},
                                           {"\"a\\\"\\\\\"", "a\"\\"}, {"a\\\nb", "ab"},
                                           {"\\\n \t\r\n a", "a"},     {"''", ""},
                                           {"$a*;#", "$a*;#"},         {"a\\", "a\\"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[99], part[99];
        snprintf(text, sizeof text, "resize --mode %s", cases[i][0]);
        snprintf(part, sizeof part, "--mode '%s': choose", cases[i][1]);
        refuse_chain(text, part);
    }
    refuse_chain("resize --mode 'area", "a quote (') is never closed");
    refuse_chain("resize --mode \"area\\\"", "a quote (\") is never closed");
}

TEST(a_chain_keeps_nothing_of_the_callers)
{
    char *value = strdup("1, 2, 3");
    const char *words[] = {"halfpix", "pad", "--pad", "1", "--value", value};
    halfpix_chain *chain;
    halfpix_context *other = halfpix_context_new(1);
    expect(other, halfpix_chain_parse_words(other, words, COUNT(words), &chain), HALFPIX_OK, "");
    free(memset(value, 'x', 7));
    halfpix_context_free(other);
    halfpix_tensor *got = run(context, chain, (halfpix_input){.path = PHOTO});
    for (ptrdiff_t channel = 0; channel < 3; channel++)
        assert_true(((float *)got->data)[channel * got->strides[0]] == (float)channel + 1);
    halfpix_tensor_free(got);
    halfpix_chain_free(chain);
}

TEST(a_chain_has_nothing_that_is_the_programs_own)
{
    refuse_chain(" \n", "the chain is empty");
    refuse_chain("halfpix", "the chain is empty");
    refuse_chain("pad --pad 1 photo.jpg", "'photo.jpg' is no step or option");
    refuse_chain("pad --pad 1 -o out.npy", "a chain has no option -o; give it only steps");
    refuse_chain("tile --size 8x8 --split", "tile has no option --split in a chain");
    refuse_chain("pad --help", "no option --help");
    refuse_chain("info", "info");
    refuse_chain("preset --list", "only the halfpix program");
    refuse_chain("preset clip --print", "only the halfpix program");
    refuse_chain("warp-grid --grid -", "-: cannot open it"); /* and not standard input */
}

TEST(a_models_config_is_read_once_as_the_chain_is_parsed)
{
    FILE *config = tmpfile();
    assert_non_null(config);
    fputs("{\"feature_extractor_type\": \"ViTFeatureExtractor\", \"size\": [5, 7]}", config);
    assert_int_equal(fflush(config), 0);
    char text[80];
    snprintf(text, sizeof text, "preset --from /dev/fd/%d --exact pillow", fileno(config));
    halfpix_chain *chain = parse(context, text);
    fclose(config);
    refuse_chain(text, "No such file");
    refuse_chain("preset --from " PHOTO, "not valid JSON");
    halfpix_tensor *got = run(context, chain, (halfpix_input){PHOTO});
    halfpix_tensor *want = run_text(
        context,
        "resize --size 7x5 --mode bilinear --exact pillow then normalize --mean .5 --std .5",
        (halfpix_input){PHOTO});
    assert_true(same(got, want));
    halfpix_tensor_free(got);
    halfpix_tensor_free(want);
    halfpix_chain_free(chain);
}

static void refuse_run(halfpix_input input, halfpix_tensor result, halfpix_status want,
                       const char *part)
{
    halfpix_chain *chain = parse(context, "pad --pad 0");
    expect(context, halfpix_run_into(context, chain, &input, &result), want, part);
    halfpix_chain_free(chain);
}

TEST(bad_tensors_are_refused)
{
    float from[12] = {0}, to[6];
    const halfpix_tensor good = TENSOR(from, HALFPIX_FLOAT, 32, 2, 3);
    const halfpix_tensor result = TENSOR(to, HALFPIX_FLOAT, 32, 2, 3);
    halfpix_tensor bad[] = {good, good, good, good, good, good, good, good, good, good};
    bad[0].device.type = HALFPIX_CUDA;
    bad[1].dtype.code = HALFPIX_BFLOAT;
    bad[2].dtype.code = 3;
    bad[3].dtype.lanes = 4;
    bad[4].ndim = 65;
    bad[5].shape = NULL;
    bad[6].shape = (int64_t[]){2, -3};
    bad[7].shape = (int64_t[]){INT64_MAX, INT64_MAX};
    bad[8].strides = (int64_t[]){INT64_MIN, 1};
    bad[9].data = NULL;
    for (size_t i = 0; i < COUNT(bad); i++) {
        halfpix_status want = i < 4 ? HALFPIX_UNSUPPORTED : HALFPIX_BAD_ARGUMENT;
        refuse_run((halfpix_input){.tensor = &bad[i]}, result, want, "the input ");
        assert_int_equal(halfpix_failed_input(context), 0);
        refuse_run((halfpix_input){.tensor = &good}, bad[i], want, "the result ");
        assert_int_equal(halfpix_failed_input(context), -1);
    }
    halfpix_input input = {.tensor = &good};
    refuse_run(input, TENSOR(to, HALFPIX_FLOAT, 32, 3, 2), HALFPIX_BAD_ARGUMENT, "shape (3, 2)");
    refuse_run(input, TENSOR(to, HALFPIX_FLOAT, 16, 2, 3), HALFPIX_BAD_ARGUMENT, "is fp16");
    refuse_run(input, TENSOR(from + 5, HALFPIX_FLOAT, 32, 2, 3), HALFPIX_BAD_ARGUMENT, "overlaps");
    refuse_run(input, TENSOR(from + 6, HALFPIX_FLOAT, 32, 2, 3), HALFPIX_OK, "");
    int64_t folded[][2] = {{0, 1}, {3, 0}, {2, 1}, {-1, 1}};
    for (size_t i = 0; i < COUNT(folded); i++) {
        bad[0] = result;
        bad[0].strides = folded[i];
        refuse_run(input, bad[0], HALFPIX_BAD_ARGUMENT, "let its samples overlap");
    }
    refuse_run((halfpix_input){0}, result, HALFPIX_BAD_ARGUMENT, "exactly one");
    refuse_run((halfpix_input){PHOTO, .tensor = &good}, result, HALFPIX_BAD_ARGUMENT,
               "exactly one");
    refuse_run((halfpix_input){.bytes = ""}, result, HALFPIX_BAD_INPUT, "empty");
    refuse_run((halfpix_input){"-"}, result, HALFPIX_BAD_INPUT, "-: cannot open it");
}

TEST(missing_arguments_are_refused)
{
    halfpix_chain *chain = parse(context, "pad --pad 0"), *none;
    halfpix_input input = {.path = PHOTO};
    halfpix_tensor *result;
    const halfpix_status bad = HALFPIX_BAD_ARGUMENT;
    expect(context, halfpix_chain_parse(context, NULL, &none), bad, "`text`");
    expect(context, halfpix_chain_parse(context, "pad", NULL), bad, "`chain`");
    expect(context, halfpix_chain_parse_words(context, NULL, 1, &none), bad, "`words`");
    expect(context, halfpix_chain_parse_words(context, &(const char *){0}, 1, &none), bad, "[i]");
    expect(context, halfpix_run(context, NULL, &input, &result), bad, "`chain`");
    expect(context, halfpix_run(context, chain, NULL, &result), bad, "`input`");
    expect(context, halfpix_run(context, chain, &input, NULL), bad, "`result`");
    expect(context, halfpix_batch_run(context, chain, NULL, 1, &result), bad, "`inputs`");
    expect(context, halfpix_batch_run(context, chain, &input, 0, &result), bad, "not 0");
    expect(context, halfpix_batch_run_into(context, chain, &input, 1, NULL), bad, "`result`");
    halfpix_chain_free(chain);
    halfpix_chain_free(NULL);
    halfpix_tensor_free(NULL);
    halfpix_context_free(NULL);
}

TEST(a_batch_is_its_items)
{
    halfpix_chain *chain = parse(context, "resize --size 11x7 --channels rgb --dtype fp32");
    halfpix_input inputs[] = {{PHOTO}, {GRAY}, {PALETTE}, {HALVES}, read_file(PROGRESSIVE)};
    halfpix_tensor *all;
    expect(context, halfpix_batch_run(context, chain, inputs, COUNT(inputs), &all), HALFPIX_OK, "");
    assert_int_equal(all->ndim, 4);
    assert_memory_equal(all->shape, ((int64_t[]){5, 3, 7, 11}), 4 * sizeof(int64_t));
    for (size_t i = 0; i < COUNT(inputs); i++) {
        halfpix_tensor *want = run(context, chain, inputs[i]);
        float *item = (float *)all->data + i * all->strides[0];
        assert_true(same(&TENSOR(item, HALFPIX_FLOAT, 32, 3, 7, 11), want));
        halfpix_tensor_free(want);
    }
    free((void *)inputs[4].bytes);
    halfpix_tensor_free(all);
    halfpix_chain_free(chain);
}

TEST(a_batch_reports_in_order_up_to_its_first_failure)
{
    enum { INPUTS = 300 };
    float small[4] = {0}, large[4] = {1e9f};
    halfpix_tensor quiet = TENSOR(small, HALFPIX_FLOAT, 32, 1, 2, 2);
    halfpix_tensor loud = TENSOR(large, HALFPIX_FLOAT, 32, 1, 2, 2), *all;
    halfpix_input inputs[INPUTS];
    for (int i = 0; i < INPUTS; i++)
        inputs[i] = (halfpix_input){.tensor = i % 2 ? &loud : &quiet};
    halfpix_chain *chain = parse(context, "convert-fp16");
    for (int end = INPUTS; end > 0; end -= 20) {
        if (end < INPUTS)
            inputs[end] = (halfpix_input){"missing.png"};
        char part[99];
        snprintf(part, sizeof part, "input %d: missing.png: cannot open it", end);
        expect(context, halfpix_batch_run(context, chain, inputs, INPUTS, &all),
               end < INPUTS ? HALFPIX_BAD_INPUT : HALFPIX_OK, end < INPUTS ? part : "");
        assert_int_equal(halfpix_failed_input(context), end < INPUTS ? end : -1);
        assert_int_equal(all == NULL, end < INPUTS);
        for (int i = 0; i < end / 2; i++) {
            int length = snprintf(part, sizeof part, "input %d: 1 ", 2 * i + 1);
            assert_non_null(halfpix_warning(context, i));
            assert_memory_equal(halfpix_warning(context, i), part, length);
        }
        assert_null(halfpix_warning(context, end / 2));
        halfpix_tensor_free(all);
    }
    halfpix_chain_free(chain);
}

TEST(a_batch_refuses_what_does_not_fit)
{
    halfpix_chain *chain = parse(context, "pad --pad 0");
    halfpix_tensor *all;
    halfpix_input files[] = {{PHOTO}, {PHOTO}, {GRAY}};
    expect(context, halfpix_batch_run(context, chain, files, 3, &all), HALFPIX_BAD_INPUT,
           "input 2: " GRAY ": its result is fp32 of shape (1, 100, 133), but the first input's");

    float from[8] = {0}, to[8] = {0};
    halfpix_tensor result = TENSOR(to, HALFPIX_FLOAT, 32, 2, 1, 2, 2);
    halfpix_input inputs[] = {{.tensor = &TENSOR(from, HALFPIX_FLOAT, 32, 1, 2, 2)},
                              {.tensor = &TENSOR(to, HALFPIX_FLOAT, 32, 1, 2, 2)}};
    expect(context, halfpix_batch_run_into(context, chain, inputs, 1, &result),
           HALFPIX_BAD_ARGUMENT, "first axis must be 1");
    expect(context, halfpix_batch_run_into(context, chain, files, 2, &result), HALFPIX_BAD_ARGUMENT,
           "the place for it");
    expect(context, halfpix_batch_run_into(context, chain, inputs, 2, &result),
           HALFPIX_BAD_ARGUMENT, "input 1: the result overlaps the input");
    inputs[0].tensor = &result;
    expect(context, halfpix_batch_run(context, chain, inputs, 1, &all), HALFPIX_BAD_INPUT,
           "a batch of 2 already");
    halfpix_chain_free(chain);

    chain = parse(context, "pad --pad 0 --squeeze");
    expect(context, halfpix_batch_run(context, chain, files, 1, &all), HALFPIX_BAD_CHAIN,
           "--squeeze");
    halfpix_chain_free(chain);
}

TEST(bad_inputs_are_left_out_and_the_rest_move_up)
{
    halfpix_chain *left = parse(context, "crop --size 5x4 --at 0,0"), *all = parse(context, "flip");
    const halfpix_chain *chains[] = {left, left, all, left};
    halfpix_input inputs[] = {{"missing"}, {PHOTO}, {PHOTO}, {PROGRESSIVE}};
    halfpix_input good[] = {{PHOTO}, {PROGRESSIVE}};
    halfpix_status outcomes[4];
    halfpix_tensor *want, *got, like;
    expect(context, halfpix_batch_run(context, left, good, 2, &want), HALFPIX_OK, "");
    expect(context, halfpix_each_run(context, chains, inputs, 4, outcomes, &got), HALFPIX_OK, "");
    assert_true(same(got, want));
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(outcomes[i], i % 2 ? HALFPIX_OK : HALFPIX_BAD_INPUT);
    assert_non_null(strstr(halfpix_input_message(context, 0), "input 0: missing: cannot open"));
    assert_non_null(strstr(halfpix_input_message(context, 2), "of shape (3, 100, 133)"));
    assert_true(!halfpix_input_message(context, 1) && !halfpix_input_message(context, 4));
    halfpix_tensor_free(got);

    expect(context, halfpix_each_describe(context, chains, inputs, 4, outcomes, &like), HALFPIX_OK,
           "");
    assert_memory_equal(like.shape, ((int64_t[]){4, 3, 4, 5}), 4 * sizeof(int64_t));
    expect(context, halfpix_each_run(context, chains, inputs, 4, NULL, &got), HALFPIX_BAD_INPUT,
           "input 0: missing");
    assert_null(halfpix_input_message(context, 0));
    inputs[3].path = NULL;
    expect(context, halfpix_each_run(context, chains, inputs, 4, outcomes, &got),
           HALFPIX_BAD_ARGUMENT, "input 3: an input needs exactly one");
    chains[1] = NULL;
    expect(context, halfpix_each_run(context, chains, inputs, 4, outcomes, &got),
           HALFPIX_BAD_ARGUMENT, "`chains[i]` is NULL");
    halfpix_tensor_free(want);
    halfpix_chain_free(left);
    halfpix_chain_free(all);
}

TEST(each_bound_chain_has_its_own_side_inputs_and_may_be_bound_again)
{
    halfpix_chain *open = parse(context, "combine --op add --with @a then combine --op divide "
                                         "--with @b");
    float x[] = {1, 3}, a[] = {1, 5}, b[] = {2, 4};
    halfpix_input input = {.tensor = &TENSOR(x, HALFPIX_FLOAT, 32, 1, 2)};
    halfpix_binding first = {"a", {.tensor = &TENSOR(a, HALFPIX_FLOAT, 32, 2)}};
    halfpix_chain *half, *whole[2];
    halfpix_tensor *got;
    expect(context, halfpix_chain_bind(context, open, &first, 1, &half), HALFPIX_OK, "");
    expect(context, halfpix_run(context, half, &input, &got), HALFPIX_BAD_ARGUMENT,
           "nothing is given for @b");
    for (int i = 0; i < 2; i++) {
        halfpix_binding second = {"b", {.tensor = &TENSOR(&b[i], HALFPIX_FLOAT, 32, 1)}};
        expect(context, halfpix_chain_bind(context, half, &second, 1, &whole[i]), HALFPIX_OK, "");
    }
    for (int i = 0; i < 2; i++) {
        got = run(context, whole[i], input);
        assert_memory_equal(got->data, ((float[]){2 / b[i], 8 / b[i]}), sizeof x);
        halfpix_tensor_free(got);
        halfpix_chain_free(whole[i]);
    }
    first.input = (halfpix_input){"missing.npy"};
    expect(context, halfpix_chain_bind(context, open, &first, 1, whole), HALFPIX_BAD_INPUT,
           "@a: cannot open");
    assert_null(whole[0]);
    halfpix_chain_free(half);
    halfpix_chain_free(open);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_inputs_are_left_out_and_the_rest_move_up),
        cmocka_unit_test(each_bound_chain_has_its_own_side_inputs_and_may_be_bound_again),
        cmocka_unit_test(a_tensor_has_the_layout_of_dlpack),
        cmocka_unit_test(a_path_its_bytes_and_its_samples_give_the_same),
        cmocka_unit_test(a_context_never_confuses_the_plans_that_it_keeps),
        cmocka_unit_test(a_conversion_takes_any_rank_and_no_samples),
        cmocka_unit_test(bfloat16_is_given_and_taken),
        cmocka_unit_test(words_are_quoted_as_in_a_shell),
        cmocka_unit_test(a_chain_keeps_nothing_of_the_callers),
        cmocka_unit_test(a_chain_has_nothing_that_is_the_programs_own),
        cmocka_unit_test(a_models_config_is_read_once_as_the_chain_is_parsed),
        cmocka_unit_test(bad_tensors_are_refused),
        cmocka_unit_test(missing_arguments_are_refused),
        cmocka_unit_test(a_batch_is_its_items),
        cmocka_unit_test(a_batch_reports_in_order_up_to_its_first_failure),
        cmocka_unit_test(a_batch_refuses_what_does_not_fit),
    };
    context = halfpix_context_new(4);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    halfpix_context_free(context);
    return failures;
}
