/* Pictures that follow each other in a pipe. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "checks.h"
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

    hp_input stream;
    hp_error error;
    assert_true(hp_input_open(&stream, (hp_source){.path = path}, &error));
    int64_t end = hp_pnm_measure(&stream, 999, &error);
    assert_int_equal(end, strlen(picture));
    assert_int_equal(hp_input_size(&stream, end, &error), end);
    hp_input_close(&stream);

    assert_true(read(ends[0], left, sizeof left - 1) > 0);
    assert_string_equal(left, next);
    close(ends[0]);
}

TEST(measuring_leaves_the_next_picture_in_the_pipe)
{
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
        cmocka_unit_test(measuring_leaves_the_next_picture_in_the_pipe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
