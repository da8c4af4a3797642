/* Reads the input as a BMP. */
#include "tests/fuzz/picture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    return fuzz_picture(data, bytes, &hp_bmp_codec);
}
