/* All of a model's tensors, through the public library. */
#include "host.h"

#define MODEL "preset --from testdata/configs/clip.json"

static const halfpix_input inputs[] = {{PHOTO}, {GRAY}, {PALETTE}};

TEST(the_entries_hold_each_inputs_own_result_and_their_description_no_pixels)
{
    halfpix_context *context = halfpix_context_new(3);
    halfpix_chain *chain = parse(context, "preset --from testdata/configs/qwen2-vl.json");
    halfpix_entry *made, *described;
    expect(context, halfpix_process(context, chain, inputs, 3, NULL, 0, &made), HALFPIX_OK, "");
    expect(context, halfpix_process_describe(context, chain, inputs, 3, NULL, 0, &described),
           HALFPIX_OK, "");
    assert_string_equal(made[0].name, "pixel_values");
    assert_string_equal(made[1].name, "image_grid_thw");
    assert_null(made[2].name);
    assert_null(described[0].tensor.data);
    assert_memory_equal(described[0].tensor.shape, made[0].tensor.shape, 2 * sizeof(int64_t));
    assert_true(same(&described[1].tensor, &made[1].tensor));
    const char *pixels = made[0].tensor.data;
    const int64_t *grid = made[1].tensor.data;
    for (size_t i = 0; i < COUNT(inputs); i++, grid += 3) {
        halfpix_tensor *own = run(context, chain, inputs[i]);
        assert_int_equal(own->shape[0], grid[0] * grid[1] * grid[2]);
        assert_memory_equal(pixels, own->data, halfpix_tensor_bytes(own));
        pixels += halfpix_tensor_bytes(own);
        halfpix_tensor_free(own);
    }
    halfpix_entries_free(made);
    halfpix_entries_free(described);
    halfpix_chain_free(chain);
    halfpix_context_free(context);
}

static void expect_failure(const char *text, const halfpix_input *list, const size_t *groups,
                           halfpix_status status, const char *part)
{
    halfpix_context *context = halfpix_context_new(2);
    halfpix_chain *chain = parse(context, text);
    halfpix_entry *made;
    expect(context, halfpix_process(context, chain, list, 3, groups, 2, &made), status, part);
    assert_null(made);
    halfpix_chain_free(chain);
    halfpix_context_free(context);
}

TEST(a_wrong_call_fails_and_leaves_nothing)
{
    expect_failure("preset clip", inputs, NULL, HALFPIX_BAD_CHAIN, "starts with preset --from");
    expect_failure(MODEL " then flip", inputs, NULL, HALFPIX_BAD_CHAIN, "no further step");
    expect_failure(MODEL, inputs, (size_t[]){SIZE_MAX, 4}, HALFPIX_BAD_ARGUMENT, "add up");
    expect_failure(MODEL, (halfpix_input[]){{PHOTO}, {"missing.jpg"}, {GRAY}}, NULL,
                   HALFPIX_BAD_INPUT, "missing.jpg");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_entries_hold_each_inputs_own_result_and_their_description_no_pixels),
        cmocka_unit_test(a_wrong_call_fails_and_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
