/* Random JPEGs: their pixels are libjpeg's own, and nothing depends on the number of threads. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#include "checks.h"
#include "codecs/open.h"
#include "pipeline/stages.h"
#include "random.h"

enum { ROOM = 1 << 20 };

typedef struct {
    uint8_t bytes[ROOM];
    int64_t size;
    int width, height;
} jpeg_file;

static jpeg_file file;
static hp_pool pool;

/* One whose chroma halfpix upsamples itself, and which fits in one scan. */
static void choose_usual_sampling(test_random *random, j_compress_ptr codec)
{
    /* Across and down for each plane. */
    static const char *const samplings[] = {"221111", "221111", "221111", "211111",
                                            "121111", "111111", "221212", "222121",
                                            "121212", "412121", "141212", "313131"};
    const char *digits = RANDOM_PICK(random, samplings);
    for (int i = 0; i < codec->num_components; i++) {
        codec->comp_info[i].h_samp_factor = *digits++ - '0';
        codec->comp_info[i].v_samp_factor = *digits++ - '0';
    }
}

/* Sets the planes' factors along one axis, to any whose ratios are whole. */
static void choose_factors(test_random *random, int factors[3])
{
    int most = random_int(random, 1, MAX_SAMP_FACTOR);
    for (int i = 0; i < 3; i++)
        do
            factors[i] = random_int(random, 1, most);
        while (most % factors[i]);
    if (!random_one_in(random, 5))
        factors[2] = factors[1];
    factors[random_one_in(random, 5) ? random_int(random, 1, 2) : 0] = most;
}

/* Where the blocks are too many for one scan, each plane gets its own. */
static void choose_any_sampling(test_random *random, j_compress_ptr codec)
{
    static const jpeg_scan_info by_plane[] = {
        {1, {0}, .Se = DCTSIZE2 - 1}, {1, {1}, .Se = DCTSIZE2 - 1}, {1, {2}, .Se = DCTSIZE2 - 1}};
    int across[3], down[3], blocks = 0;
    choose_factors(random, across);
    choose_factors(random, down);
    for (int i = 0; i < 3 && i < codec->num_components; i++) {
        codec->comp_info[i].h_samp_factor = across[i];
        codec->comp_info[i].v_samp_factor = down[i];
        blocks += across[i] * down[i];
    }
    if (blocks > C_MAX_BLOCKS_IN_MCU) {
        codec->scan_info = by_plane;
        codec->num_scans = codec->num_components;
    }
}

/* Makes `file`. If `in_bands`, it is of a kind that threads can share. */
static void encode(test_random *random, bool in_bands)
{
    enum { MOST_SIDE = 300 };
    static const int sides[] = {6, 40, 150, MOST_SIDE};
    int most = RANDOM_PICK(random, sides);
    file.width = random_int(random, 1, most);
    most = RANDOM_PICK(random, sides);
    file.height = in_bands ? random_int(random, 100, MOST_SIDE) : random_int(random, 1, most);

    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct codec = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&codec);
    uint8_t *to = file.bytes;
    unsigned long size = ROOM;
    jpeg_mem_dest(&codec, &to, &size);
    codec.image_width = file.width;
    codec.image_height = file.height;
    codec.input_components = 3;
    codec.in_color_space = JCS_RGB;
    jpeg_set_defaults(&codec);
    if (random_one_in(random, 6))
        jpeg_set_colorspace(&codec, JCS_GRAYSCALE);
    if (in_bands || random_one_in(random, 2))
        choose_usual_sampling(random, &codec);
    else
        choose_any_sampling(random, &codec);
    jpeg_set_quality(&codec, random_int(random, 1, 100), TRUE);
    codec.optimize_coding = random_one_in(random, 3);
    int coding = in_bands ? 0 : random_int(random, 0, 7);
    if (coding <= 3 && random_one_in(random, 3))
        codec.restart_in_rows = random_int(random, 1, 3);
    else if (coding <= 3)
        codec.restart_interval = random_int(random, 1, 2 + file.width / 8);
    if ((coding == 3 || coding == 4) && !codec.scan_info)
        jpeg_simple_progression(&codec);

    jpeg_start_compress(&codec, TRUE);
    uint8_t row[3 * MOST_SIDE] = {0};
    int calm = random_int(random, 1, 30);
    for (int y = 0; y < file.height; y++) {
        for (int i = 0; i < 3 * file.width; i++)
            if (random_one_in(random, calm))
                row[i] = (uint8_t)hp_clamp(random_int(random, -128, 383), 0, 255);
        jpeg_write_scanlines(&codec, (JSAMPROW[]){row}, 1);
    }
    jpeg_finish_compress(&codec);
    jpeg_destroy_compress(&codec);
    assert_ptr_equal(to, file.bytes);
    file.size = (int64_t)size;
}

/* Interleaved and whole; the caller frees it. */
static uint8_t *decode_by_libjpeg(int reduction)
{
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct codec = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&codec);
    jpeg_mem_src(&codec, file.bytes, file.size);
    jpeg_read_header(&codec, TRUE);
    codec.scale_denom = reduction;
    jpeg_start_decompress(&codec);
    size_t row_bytes = (size_t)codec.output_width * codec.output_components;
    uint8_t *pixels = malloc(row_bytes * codec.output_height);
    while (codec.output_scanline < codec.output_height)
        jpeg_read_scanlines(&codec, (JSAMPROW[]){pixels + codec.output_scanline * row_bytes}, 1);
    jpeg_destroy_decompress(&codec);
    return pixels;
}

typedef struct {
    hp_arena arena;
    hp_reader reader;
    hp_warnings warnings;
    hp_error error;
    hp_view view;
    bool ok, cropped;
} reading;

static hp_range random_part(test_random *random, int64_t side)
{
    int64_t first = random_one_in(random, 3) ? 0 : random_int(random, 0, side - 1);
    return (hp_range){first, random_one_in(random, 3) ? side : random_int(random, first + 1, side)};
}

/* `random` chooses the options, the reduction, the window and the kernels. */
static void read_file(reading *self, test_random random, int threads)
{
    *self = (reading){0};
    hp_reader *reader = &self->reader;
    hp_read_options options = {.max_pixels = HP_DEFAULT_MAX_PIXELS};
    options.allow_truncated = random_one_in(&random, 2);
    options.thorough = random_one_in(&random, 2);
    assert_true(hp_reader_open(reader, (hp_source){.bytes = file.bytes, .size = file.size},
                               &options, &self->arena, &self->warnings, &self->error));
    if (random_one_in(&random, 3))
        hp_reader_reduce(reader, 1 << random_int(&random, 1, 4));
    reader->tensor.interleaved |= random_one_in(&random, 5); /* as for a profile */
    reader->wanted[HP_AXIS_W] = random_part(&random, reader->tensor.shape.w);
    reader->wanted[HP_AXIS_H] = random_part(&random, reader->tensor.shape.h);
    self->cropped = random_one_in(&random, 2) && reader->plan_ycbcr;

    const hp_kernels *tables[HP_MAX_KERNEL_TABLES];
    const hp_kernels *kernels = tables[random_int(&random, 0, hp_kernels_usable(tables) - 1)];
    hp_pipeline pipeline = {.arena = &self->arena, .pool = &pool, .threads = threads};
    pipeline.band_bytes = random_int(&random, 1, (int64_t)40 * file.width);
    assert_true(hp_stages_add_reader(&pipeline, reader, kernels, self->cropped, &self->error));
    hp_tensor tensor = pipeline.last->out.tensor;
    assert_true(hp_view_alloc(&self->view, &tensor, tensor.shape.h, &self->arena, &self->error));
    pipeline.last->out = self->view;
    self->ok = hp_pipeline_run(&pipeline, &self->warnings, &self->error);
}

static void close_file(reading *self)
{
    hp_reader_close(&self->reader);
    hp_arena_free(&self->arena);
}

static int sample_at(const reading *self, int64_t x, int64_t y, int64_t c)
{
    if (self->cropped) {
        x -= self->reader.wanted[HP_AXIS_W].first;
        y -= self->reader.wanted[HP_AXIS_H].first;
    }
    const hp_view *view = &self->view;
    return view->tensor.interleaved ? hp_view_row(view, 0, y)[x * view->tensor.shape.c + c]
                                    : hp_view_row(view, c, y)[x];
}

/* Holds the wanted samples against `other`'s, or if that is NULL against libjpeg's. */
static void check_samples(const reading *self, const reading *other, uint64_t seed)
{
    uint8_t *pixels = other ? NULL : decode_by_libjpeg(self->reader.reduction);
    hp_shape shape = self->reader.tensor.shape;
    hp_range columns = self->reader.wanted[HP_AXIS_W], rows = self->reader.wanted[HP_AXIS_H];
    int64_t wrong = 0;
    for (int64_t y = rows.first; y < rows.end; y++)
        for (int64_t x = columns.first; x < columns.end; x++)
            for (int64_t c = 0; c < shape.c; c++)
                wrong +=
                    sample_at(self, x, y, c) !=
                    (other ? sample_at(other, x, y, c) : pixels[(y * shape.w + x) * shape.c + c]);
    free(pixels);
    if (wrong)
        fail_msg("case %d: %d samples differ", (int)seed, (int)wrong);
}

TEST(the_pixels_are_libjpegs)
{
    uint64_t cases = case_count(2500), in_bands = 0;
    for (uint64_t seed = 0; seed < cases; seed++) {
        test_random random = {seed};
        encode(&random, false);
        reading got;
        read_file(&got, random, 1 + (int)(seed % 3));
        assert_true(got.ok);
        assert_int_equal(got.warnings.count, 0);
        check_samples(&got, NULL, seed);
        in_bands += !got.reader.ordered;
        close_file(&got);
    }
    assert_true(in_bands > cases / 30);
}

/* Each pair of Cb and Cr, beside the darkest and the lightest luma, which between them show the
 * whole of what chroma adds. */
TEST(every_colour_is_converted_as_jfif_rounds_it)
{
    const hp_kernels *tables[HP_MAX_KERNEL_TABLES];
    uint8_t luma[256], cb[256], cr[256], rgb[3][256];
    hp_ycbcr_row row = {luma, {cb, cr}, {cb, cr}, 1, 1, .rgb = {rgb[0], rgb[1], rgb[2]}};
    for (int i = 0; i < 256; i++)
        cb[i] = (uint8_t)i;
    for (int t = hp_kernels_usable(tables) - 1; t >= 0; t--) {
        for (int i = 0; i < 512; i++) {
            int y = i % 2 * 255, v = i / 2 - 128;
            memset(luma, y, sizeof luma);
            memset(cr, i / 2, sizeof cr);
            tables[t]->ycbcr_to_rgb(&row, (hp_range){0, 256}, NULL);
            for (int u = -128; u < 128; u++) {
                int added[3] = {91881 * v, -22554 * u - 46802 * v, 116130 * u};
                for (int c = 0; c < 3; c++)
                    assert_int_equal(rgb[c][u + 128],
                                     hp_clamp(y + ((added[c] + 32768) >> 16), 0, 255));
            }
        }
    }
}

static int64_t find_marker(int64_t at, int low, int high)
{
    while (at + 2 < file.size &&
           (file.bytes[at] != 0xff || file.bytes[at + 1] < low || file.bytes[at + 1] > high))
        at++;
    return at;
}

/* Changes the file somewhere from `start` on, most often just before a marker. */
static void damage(test_random *random, int64_t start)
{
    int64_t at =
        random_one_in(random, 5) ? file.size - 2 : random_int(random, start, file.size - 2);
    if (!random_one_in(random, 4))
        at = find_marker(at, JPEG_RST0, JPEG_EOI);
    int64_t count = random_int(random, 1, random_one_in(random, 2) ? 2 : 12);
    int kind = random_int(random, 0, 7);
    if (kind <= 3) { /* padding of either kind, or stray bytes */
        memmove(file.bytes + at + count, file.bytes + at, file.size - at);
        memset(file.bytes + at, kind == 0 ? 0 : kind == 1 ? 0xff : 'x', count);
        file.size += count;
    } else if (kind == 4 && at - count > start) {
        memmove(file.bytes + at - count, file.bytes + at, file.size - at);
        file.size -= count;
    } else if (kind == 5) {
        file.bytes[hp_max(at - count + 2, start)] ^= 1 << random_int(random, 0, 7);
    } else if (kind == 6) {
        memcpy(file.bytes + file.size, file.bytes, start); /* the start of another picture */
        file.size += start;
    } else if (random_one_in(random, 3)) {
        file.size = hp_max(at, start + 400 < file.size ? start + 400 : file.size);
    }
}

TEST(damage_has_the_same_result_on_any_number_of_threads)
{
    uint64_t cases = case_count(1000), warned = 0, refused = 0;
    for (uint64_t seed = 0; seed < cases; seed++) {
        test_random random = {seed};
        encode(&random, true);
        int64_t scan = find_marker(0, 0xda, 0xda);
        for (int i = random_int(&random, 1, 2); i > 0; i--)
            damage(&random, scan + 2 + file.bytes[scan + 3]);
        reading one, several;
        read_file(&one, random, 1);
        read_file(&several, random, 3);
        if (one.ok != several.ok || one.warnings.count != several.warnings.count)
            fail_msg("case %d ends in another way", (int)seed);
        for (int i = 0; i < one.warnings.count; i++)
            assert_string_equal(one.warnings.text[i], several.warnings.text[i]);
        if (one.ok)
            check_samples(&several, &one, seed);
        else
            assert_string_equal(one.error.text, several.error.text);
        warned += !several.reader.ordered && several.warnings.count;
        refused += !several.reader.ordered && !several.ok;
        close_file(&one);
        close_file(&several);
    }
    assert_true(warned > cases / 10 && refused > cases / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pixels_are_libjpegs),
        cmocka_unit_test(every_colour_is_converted_as_jfif_rounds_it),
        cmocka_unit_test(damage_has_the_same_result_on_any_number_of_threads),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    hp_pool_close(&pool);
    return failed;
}
