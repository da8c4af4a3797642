/* The whole of a fuzz target for an image format. */
#ifndef HP_TESTS_FUZZ_PICTURE_H
#define HP_TESTS_FUZZ_PICTURE_H

#include "tests/fuzz/harness.h"

/* Reads the input from memory and from a pipe, which must agree. If the format is written, what is
 * written must come through it again unchanged. Returns -1 for an input of another format. */
int fuzz_picture(const uint8_t *data, size_t bytes, const hp_codec *codec);

/* Writes it in its own format again, with all that it says of its samples. The result must be
 * readable. The input's size picks the steps and the options. */
int fuzz_rewrite(const uint8_t *data, size_t bytes, const hp_codec *codec);

#endif
