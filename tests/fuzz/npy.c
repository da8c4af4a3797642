/* Reads the input as a .npy: as samples of any shape, and as an image in each layout. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    if (bytes == 0 || data[0] != 0x93)
        return -1;
    const char *path = fuzz_file(data, bytes);
    hp_recipe recipe = fuzz_recipe(NULL, 0);
    recipe.format = &hp_npy_codec;
    fuzz_job(&recipe, path, &hp_npy_codec);
    recipe.read.layout = HP_LAYOUT_HWC;
    recipe.layout = HP_LAYOUT_CHW;
    recipe.batch_axis = true;
    fuzz_job(&recipe, path, &hp_npy_codec);
    recipe = fuzz_recipe(NULL, 0);
    fuzz_job(&recipe, path, &hp_png_codec);
    return 0;
}
