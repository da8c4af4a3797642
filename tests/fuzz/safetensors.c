/* Reads the input as safetensors: its only tensor, one by name, and one as an image. */
#include <string.h>

#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    if (bytes < 9 || memcmp(data + 4, "\0\0\0\0{", 5) != 0)
        return -1;
    const char *path = fuzz_file(data, bytes);
    hp_recipe recipe = fuzz_recipe(NULL, 0);
    recipe.format = &hp_safetensors_codec;
    fuzz_job(&recipe, path, &hp_safetensors_codec);
    recipe.read.tensor_name = "b";
    recipe.keep_type = recipe.unscaled = true;
    recipe.read.kept_types = HP_ALL_TYPES;
    fuzz_job(&recipe, path, &hp_safetensors_codec);
    recipe = fuzz_recipe(NULL, 0);
    recipe.read.tensor_name = "a";
    recipe.read.allow_truncated = true;
    fuzz_job(&recipe, path, &hp_png_codec);
    return 0;
}
