/* Reads the input as a TIFF, with its pages, tags, map and stack. */
#include "tests/fuzz/picture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    return fuzz_rewrite(data, bytes, &hp_tiff_codec);
}
