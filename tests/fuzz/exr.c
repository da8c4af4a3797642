/* Reads the input as an OpenEXR file, with its header and chunks. */
#include "tests/fuzz/picture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    return fuzz_rewrite(data, bytes, &hp_exr_codec);
}
