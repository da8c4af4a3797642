/* Outputs in memory, alone and behind the encoders. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "checks.h"
#include "pipeline/stack.h"

enum { HEIGHT = 700, WIDTH = 601 }; /* large enough for an array to be written out of order */

static uint8_t samples[3][HEIGHT][WIDTH];
static hp_strided picture = {&samples[0][0][0], HP_U8, {3, {3, HEIGHT, WIDTH}}};
static hp_recipe recipe = {.read.max_pixels = INT64_MAX, .depth = 8, .write.quality = 90};

static int set_up(__attribute__((unused)) void **state)
{
    for (uint32_t i = 0; i < sizeof samples; i++)
        picture.data[i] = (uint8_t)(i * i >> 9);
    hp_strided_pack(&picture, false);
    hp_error error;
    recipe.engine = (hp_engine){.kernels = hp_engine_choose_kernels(&error), .threads = 1};
    return !recipe.engine.kernels;
}

static void plan(hp_job *job, hp_source source, const hp_codec *format)
{
    recipe.format = format;
    if (!hp_job_open(job, &recipe, source) || !hp_job_plan(job, format))
        fail_msg("%s", job->error.text);
}

static void encode(hp_source source, const hp_codec *format, hp_output output)
{
    hp_job job;
    plan(&job, source, format);
    assert_true(hp_job_write(&job, NULL, &output));
    hp_job_close(&job);
}

TEST(memory_gets_the_same_bytes_as_a_file)
{
    static const hp_codec *const formats[] = {&hp_png_codec, &hp_jpeg_codec, &hp_npy_codec,
                                              &hp_raw_codec};
    for (int i = 0; i < HP_COUNT(formats); i++) {
        hp_buffer buffer = HP_EMPTY_BUFFER;
        FILE *file = tmpfile();
        assert_non_null(file);
        encode((hp_source){.array = &picture}, formats[i], hp_output_to_buffer(&buffer, "memory"));
        encode((hp_source){.array = &picture}, formats[i], hp_output_to_file(fileno(file), "file"));
        uint8_t *written = test_malloc(buffer.size + 1);
        assert_int_equal(pread(fileno(file), written, buffer.size + 1, 0), buffer.size);
        assert_memory_equal(buffer.data, written, buffer.size);
        test_free(written);
        fclose(file);
        free(buffer.data);
    }
}

TEST(a_png_in_memory_decodes_to_its_samples)
{
    hp_buffer png = HP_EMPTY_BUFFER, raw = HP_EMPTY_BUFFER;
    encode((hp_source){.array = &picture}, &hp_png_codec, hp_output_to_buffer(&png, "png"));
    encode((hp_source){.bytes = png.data, .size = png.size}, &hp_raw_codec,
           hp_output_to_buffer(&raw, "raw"));
    assert_int_equal(raw.size, sizeof samples);
    assert_memory_equal(raw.data, samples, sizeof samples);
    free(png.data);
    free(raw.data);
}

TEST(a_gap_in_memory_reads_as_zeros)
{
    hp_buffer buffer = HP_EMPTY_BUFFER;
    hp_output output = hp_output_to_buffer(&buffer, "memory");
    hp_error error;
    assert_true(hp_output_write_at(&output, 4, "ef", 2, &error));
    assert_true(hp_output_write(&output, "ab", 2, &error));
    assert_int_equal(buffer.size, 6);
    assert_memory_equal(buffer.data, "ab\0\0ef", 6);
    assert_false(hp_output_copy(&output, &output, 5, 2, &error));
    assert_string_equal(error.file, "memory");
    free(buffer.data);
}

TEST(a_stack_in_memory_closes_its_gaps)
{
    hp_buffer buffer = HP_EMPTY_BUFFER;
    hp_output output = hp_output_to_buffer(&buffer, "memory");
    hp_stack stack = {.output = &output};
    hp_job job;
    plan(&job, (hp_source){.array = &picture}, &hp_raw_codec);
    assert_true(hp_stack_start(&stack, 3, &job));
    assert_true(hp_stack_put(&stack, &job, &(hp_stack_place){.first_item = 2}));
    assert_true(hp_stack_close_gaps(&stack, &(hp_range){2, 3}, 1, &job.error));
    assert_int_equal(buffer.size, sizeof samples);
    assert_memory_equal(buffer.data, samples, sizeof samples);
    hp_job_close(&job);
    free(buffer.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_gets_the_same_bytes_as_a_file),
        cmocka_unit_test(a_png_in_memory_decodes_to_its_samples),
        cmocka_unit_test(a_gap_in_memory_reads_as_zeros),
        cmocka_unit_test(a_stack_in_memory_closes_its_gaps),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
