/* The PNG decoder, against libpng, on random files and on damaged ones. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <png.h>
#include <zlib.h>

#include "codecs/open.h"
#include "codecs/png/png_chunks.h"
#include "codecs/png/png_fast_rows.h"
#include "codecs/png/png_filter.h"
#include "codecs/png/png_pixel_data.h"
#include "codecs/png/png_predict.h"
#include "tests/unit/png_oracle.h"

typedef struct {
    int64_t bytes;
    uint8_t data[1 << 20];
} blob;

typedef struct {
    int colour_type, depth, channels;
} png_kind;

static const png_kind kinds[] = {{0, 8, 1}, {0, 16, 1}, {2, 8, 3}, {2, 16, 3}, {3, 8, 1},
                                 {4, 8, 2}, {4, 16, 2}, {6, 8, 4}, {6, 16, 4}};

/* The steps by which a file is made: filtered rows, their zlib stream, and chunks. */
static blob rows, stream, file;

static void append(blob *to, const void *data, int64_t bytes)
{
    assert_true(to->bytes + bytes <= (int64_t)sizeof to->data);
    memcpy(to->data + to->bytes, data, bytes);
    to->bytes += bytes;
}

static void add_chunk(const char *name, const void *data, int64_t bytes)
{
    uint8_t length[4];
    png_save_uint_32(length, bytes);
    append(&file, length, sizeof length);
    append(&file, name, 4);
    append(&file, data, bytes);
    append(&file, "crc?", 4);
}

static void add_noise_chunk(const char *name, int bytes, test_random *random)
{
    uint8_t noise[3 * 256];
    for (int i = 0; i < bytes; i++)
        noise[i] = (uint8_t)random_bits(random);
    add_chunk(name, noise, bytes);
}

/* Starts the file, and makes its rows, with some or all of the filters. */
static void start_file(png_kind kind, int width, int height, test_random *random)
{
    uint8_t header[13] = {[8] = kind.depth, [9] = kind.colour_type};
    png_save_uint_32(header, width);
    png_save_uint_32(header + 4, height);
    file.bytes = 0;
    append(&file, "\x89PNG\r\n\x1a\n", 8);
    add_chunk("IHDR", header, sizeof header);
    if (kind.colour_type == PNG_COLOR_TYPE_PALETTE) {
        int entries = random_int(random, 1, 256);
        add_noise_chunk("PLTE", 3 * entries, random);
        if (random_one_in(random, 2))
            add_noise_chunk("tRNS", random_int(random, 1, entries), random);
    }
    int filters = random_int(random, 1, 31), levels = 1 << random_int(random, 1, 8);
    int64_t stride = 1 + width * kind.channels * kind.depth / 8;
    rows.bytes = height * stride;
    for (int64_t i = 0; i < rows.bytes; i++)
        rows.data[i] = (uint8_t)(random_int(random, 1, levels) - levels / 2);
    for (int y = 0; y < height; y++)
        do
            rows.data[y * stride] = random_int(random, HP_PNG_NONE, HP_PNG_PAETH);
        while (!(filters >> rows.data[y * stride] & 1));
}

static void start_random_file(int most_width, test_random *random)
{
    png_kind kind = RANDOM_PICK(random, kinds);
    int width = random_int(random, 1, most_width);
    start_file(kind, width, random_int(random, 1, 50), random);
}

static void compress_rows(int level)
{
    uLongf bytes = sizeof stream.data;
    assert_int_equal(compress2(stream.data, &bytes, rows.data, rows.bytes, level), Z_OK);
    stream.bytes = (int64_t)bytes;
}

/* Cuts the stream into chunks at random, some of them empty. */
static void add_stream(test_random *random)
{
    int64_t most = 1 + (stream.bytes >> random_int(random, 0, 8));
    for (int64_t at = 0, bytes; at < stream.bytes; at += bytes) {
        bytes = hp_min(random_int(random, 0, 2 * most), stream.bytes - at);
        add_chunk("IDAT", stream.data + at, bytes);
    }
}

static void end_file(void)
{
    add_chunk("IEND", "", 0);
    oracle_repair_chunks(file.data, file.bytes);
}

static oracle_verdict judge(test_random *random)
{
    return oracle_judge(file.data, file.bytes, random);
}

/* libpng would hide it if the fast decoder gave up on a good file. */
static bool fast_decoder_takes_it(void)
{
    hp_read_options options = {.max_pixels = INT32_MAX, .indexed = true};
    hp_reader reader;
    hp_arena arena = {0};
    hp_warnings warnings = {0};
    hp_error error;
    hp_png_extent extent;
    hp_view view;
    assert_true(hp_reader_open(&reader, (hp_source){.bytes = file.data, .size = file.bytes},
                               &options, &arena, &warnings, &error));
    assert_true(hp_png_skim_chunks(&reader, &extent, &error));
    hp_range all = reader.wanted[HP_AXIS_H];
    assert_true(hp_view_alloc(&view, &reader.tensor, all.end, &arena, &error));
    hp_png_fast_rows *fast = hp_png_fast_rows_open(&reader, extent.pixels, NULL, &error);
    bool taken = extent.orderly && hp_png_fast_rows_read(fast, &view, all, &error) == all.end;
    hp_reader_close(&reader);
    hp_arena_free(&arena);
    return taken;
}

static int standard_paeth(int left, int above, int corner)
{
    int guess = left + above - corner;
    int side = abs(guess - left) <= abs(guess - above) ? left : above;
    return abs(guess - side) <= abs(guess - corner) ? side : corner;
}

static void paeth_is_the_standards_for_all_bytes(void **state)
{
    (void)state;
    const hp_lanes zeros = {0}, ramp = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    int wrong = 0;
    for (int i = 0; i < 1 << 24; i += (int)sizeof ramp) {
        uint8_t left = i >> 16, above = i >> 8, corner = i;
        hp_lanes got = hp_png_paeth(zeros + left, zeros + above, ramp + corner);
        for (int lane = 0; lane < (int)sizeof ramp; lane++)
            wrong += got[lane] != standard_paeth(left, above, corner + lane);
    }
    assert_int_equal(wrong, 0);
}

static void good_files_give_libpngs_samples(void **state)
{
    (void)state;
    test_random random = {1};
    for (int i = 0; i < 1000; i++) {
        start_random_file(i % 20 ? 40 : 1000, &random);
        compress_rows(random_int(&random, 0, 6));
        add_stream(&random);
        if (random_one_in(&random, 4))
            add_chunk("tEXt", "a\0b", 3);
        end_file();
        assert_int_equal(judge(&random), ORACLE_READ);
        assert_true(fast_decoder_takes_it());
    }
}

static void the_checksum_is_checked_across_the_end_of_the_buffer(void **state)
{
    (void)state;
    test_random random = {2};
    for (int width = HP_PNG_GATHERED_BYTES - 40; width < HP_PNG_GATHERED_BYTES; width++) {
        start_file(kinds[0], width, 1, &random);
        compress_rows(0);
        int64_t header_bytes = file.bytes;
        for (int wrong = 0; wrong <= 1; wrong++) {
            file.bytes = header_bytes;
            stream.data[stream.bytes - 1 - width % 4] ^= wrong;
            add_chunk("IDAT", stream.data, stream.bytes);
            end_file();
            assert_int_equal(fast_decoder_takes_it(), !wrong);
        }
    }
}

static void damage(blob *part, test_random *random)
{
    int64_t at = random_int(random, 0, part->bytes - 1);
    switch (random_int(random, 0, 5)) {
    case 0:
        part->bytes = hp_max(part->bytes - random_int(random, 1, 8), 1);
        break;
    case 1:
        append(part, "surplus", random_int(random, 1, 8));
        break;
    case 2:
        at = part->bytes - 1 - at % 20;
        /* fall through */
    default:
        part->data[at] ^= 1 << random_int(random, 0, 7);
    }
}

static void damaged_files_fare_as_in_libpng(void **state)
{
    (void)state;
    static const char *const strays[] = {"IDAT", "IHDR", "PLTE", "IEND", "ABCD", "tRNS"};
    test_random random = {3};
    int counts[3] = {0};
    for (int i = 0; i < 4000; i++) {
        start_random_file(i % 100 ? 20 : 1000, &random);
        if (i % 4 == 0)
            damage(&rows, &random);
        compress_rows(random_int(&random, 0, 6));
        if (i % 4 == 1)
            damage(&stream, &random);
        add_stream(&random);
        for (int count = 0; i % 4 == 2 && count < 2; count++) {
            const char *name = RANDOM_PICK(&random, strays);
            add_noise_chunk(name, random_int(&random, 0, 3), &random);
        }
        end_file();
        if (i % 4 == 3)
            damage(&file, &random);
        counts[judge(&random)]++;
    }
    assert_int_equal(counts[ORACLE_DISAGREES], 0);
    assert_in_range(counts[ORACLE_READ], 1000, 3000);
}

static void a_match_beyond_the_declared_window_is_refused(void **state)
{
    (void)state;
    test_random random = {4};
    start_file(kinds[0], 999, 2, &random);
    memcpy(rows.data + 1000, rows.data, 1000);
    compress_rows(9);
    memcpy(stream.data, (uint8_t[]){0x08, 0x1d}, 2); /* a window of 256 bytes */
    add_stream(&random);
    end_file();
    assert_int_equal(judge(&random), ORACLE_REFUSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paeth_is_the_standards_for_all_bytes),
        cmocka_unit_test(good_files_give_libpngs_samples),
        cmocka_unit_test(the_checksum_is_checked_across_the_end_of_the_buffer),
        cmocka_unit_test(damaged_files_fare_as_in_libpng),
        cmocka_unit_test(a_match_beyond_the_declared_window_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
