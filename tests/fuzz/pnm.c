/* Reads the input as a PBM, PGM or PPM. */
#include "tests/fuzz/picture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    return fuzz_picture(data, bytes, &hp_pnm_codec);
}
