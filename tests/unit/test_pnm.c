/* Pictures that follow each other in a pipe. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "codecs/open.h"
#include "codecs/pnm/pnm_read.h"

static void check_stop(const char *picture)
{
    static const char next[] = "P5 1 1 255 a";
    int ends[2];
    char path[32], left[64] = "";
    assert_int_equal(pipe(ends), 0);
    assert_true(dprintf(ends[1], "%s%s", picture, next) > 0);
    close(ends[1]);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);

    hp_reader reader;
    hp_arena arena = {0};
    hp_warnings warnings = {0};
    hp_error error;
    hp_view view;
    int64_t end = 0;
    assert_true(hp_reader_open(&reader, (hp_source){.path = path},
                               &(hp_read_options){.max_pixels = 999}, &arena, &warnings, &error));
    hp_pnm_stop_at_end(&reader, &end);
    hp_range rows = {0, reader.tensor.shape.h};
    assert_true(hp_view_alloc(&view, &reader.tensor, rows.end, &arena, &error));
    assert_true(reader.read(&reader, &view, rows, &error));
    hp_reader_report(&reader, &warnings);
    hp_reader_close(&reader);
    hp_arena_free(&arena);

    assert_int_equal(warnings.count, 0);
    assert_int_equal(end, strlen(picture));
    assert_true(read(ends[0], left, sizeof left - 1) > 0);
    assert_string_equal(left, next);
    close(ends[0]);
}

static void a_reader_leaves_the_next_picture_in_the_pipe(void **state)
{
    (void)state;
    check_stop("P6 4 3 255\nabcdefghijklmnopqrstuvwxyz0123456789");
    check_stop("P5\r\n# a comment that is longer than a signature\r\n1 1 65535\r\nab");
    check_stop("P4 9 18\nabcdefghijklmnopqrstuvwxyz0123456789");
    check_stop("Pf 3 3 -1\nabcdefghijklmnopqrstuvwxyz0123456789");
    check_stop("P2 4 4 255\n1 2 3 4 5 6 7 8 9 10 200 2 3 4 5 6\n");
    check_stop("P1 9 4\n010101010 111111111\n000000000101010101");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_leaves_the_next_picture_in_the_pipe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
