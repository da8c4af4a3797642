/* The table of codecs, modules, and what planning does with a codec's fields. */
#include <stdlib.h>
#include <string.h>

#include "checks.h"
#include "pipeline/job.h"

TEST(every_row_agrees_with_its_codec)
{
    const char *const *written = hp_written_codec_names;
    for (const hp_codec *const *row = hp_codecs; *row; row++) {
        const hp_codec *codec = *row;
        if (codec->types) {
            assert_non_null(*written);
            assert_ptr_equal(hp_codec_named(*written++), codec);
            assert_true(codec->module || codec->functions.open_writer);
            assert_true(codec->image || codec->bare || codec->write_header);
        }
        if (codec->signatures[0].text || codec->probe)
            assert_true(codec->module || codec->functions.open_reader);
        assert_true(hp_codec_for_result(codec, true)->types);
        char name[32] = "a";
        strncat(name, codec->extensions[0], sizeof name - 2);
        assert_ptr_equal(hp_codec_of_extension(name), codec);
    }
    assert_null(*written);
}

static bool write_through(const char *module, hp_buffer *buffer, hp_error *error)
{
    hp_codec codec = {.title = "Tiny", .module = module};
    hp_output output = hp_output_to_buffer(buffer, "memory");
    hp_writer writer = {.format = &codec, .output = &output};
    bool ok = hp_writer_open(&writer, error);
    hp_writer_close(&writer);
    return ok;
}

TEST(a_module_is_found_beside_the_program)
{
    for (int i = 0; i < 2; i++) {
        hp_buffer buffer = HP_EMPTY_BUFFER;
        hp_error error;
        assert_true(write_through("tiny", &buffer, &error));
        assert_int_equal(buffer.size, 4);
        assert_memory_equal(buffer.data, "tiny", 4);
        free(buffer.data);
    }
}

TEST(a_missing_or_stale_module_names_the_package)
{
    hp_buffer buffer = HP_EMPTY_BUFFER;
    hp_error error;
    assert_false(write_through("absent", &buffer, &error));
    assert_non_null(strstr(error.text, "Tiny needs a module"));
    assert_non_null(strstr(error.text, "halfpix-absent.so"));
    assert_non_null(strstr(error.text, "halfpix-modules"));
    assert_false(write_through("stale", &buffer, &error));
    assert_non_null(strstr(error.text, "from another build"));
}

/* Opens three levels of ten bits. */
static void open_levels(hp_job *job, hp_recipe *recipe)
{
    static uint16_t levels[] = {0, 341, 1023};
    static const hp_strided array = {(uint8_t *)levels, HP_U16, {2, {1, 3}}, {6, 2}};
    recipe->read.max_pixels = 3;
    recipe->engine = (hp_engine){.kernels = fastest_kernels(), .threads = 1};
    assert_true(hp_job_open(job, recipe, (hp_source){.array = &array}));
    job->reader.description.max_level = 1023;
}

TEST(short_levels_are_divided_by_their_own_largest)
{
    for (int unscaled = 0; unscaled < 2; unscaled++) {
        hp_recipe recipe = {.unscaled = unscaled};
        hp_job job;
        float got[3], range = unscaled ? 1 : 1023, want[] = {0, 341 / range, 1023 / range};
        open_levels(&job, &recipe);
        assert_true(hp_job_plan(&job, &hp_raw_codec));
        assert_true(
            hp_job_write_array(&job, &(hp_strided){(uint8_t *)got, HP_F32, {2, {1, 3}}, {12, 4}}));
        assert_memory_equal(got, want, sizeof want);
        hp_job_close(&job);
    }
}

static hp_type type_written(unsigned types, hp_recipe recipe)
{
    hp_codec codec = {.image = true, .types = types};
    hp_job job;
    open_levels(&job, &recipe);
    assert_true(hp_job_plan(&job, &codec));
    hp_type type = job.chain.tensor.type;
    hp_job_close(&job);
    return type;
}

TEST(an_image_holds_levels_unless_a_tensor_is_meant)
{
    hp_recipe plain = {0}, half = {.makes_tensor = true, .dtype_given = true, .dtype = HP_F16};
    assert_int_equal(type_written(HP_ALL_TYPES, plain), HP_U16);
    assert_int_equal(type_written(HP_BIT(HP_U8), plain), HP_U8);
    assert_int_equal(type_written(HP_FLOAT_TYPES, plain), HP_F32);
    assert_int_equal(type_written(HP_ALL_TYPES, half), HP_F16);
    assert_int_equal(type_written(HP_BIT(HP_F32), half), HP_F32);
    assert_int_equal(type_written(HP_LEVEL_TYPES, half), HP_U16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_agrees_with_its_codec),
        cmocka_unit_test(a_module_is_found_beside_the_program),
        cmocka_unit_test(a_missing_or_stale_module_names_the_package),
        cmocka_unit_test(short_levels_are_divided_by_their_own_largest),
        cmocka_unit_test(an_image_holds_levels_unless_a_tensor_is_meant),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
