/* Reads the input as an image and resizes it. Its size picks the options and the output format. */
#include <string.h>
#include <zlib.h>

#include "steps/crop.h"
#include "steps/resize.h"
#include "tests/fuzz/harness.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t bytes, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t room, unsigned seed);

/* Mostly mends a PNG's checksums after a mutation, which would otherwise stop at them. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t room, unsigned seed)
{
    bytes = LLVMFuzzerMutate(data, bytes, room);
    for (size_t at = 8; seed % 8 && at + 12 <= bytes && data[0] == 0x89;) {
        uint32_t word;
        memcpy(&word, data + at, sizeof word);
        size_t length = __builtin_bswap32(word);
        if (length > bytes - at - 12)
            break;
        word = __builtin_bswap32((uint32_t)crc32(0, data + at + 4, (uInt)length + 4));
        memcpy(data + at + 8 + length, &word, sizeof word);
        at += length + 12;
    }
    return bytes;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    hp_resize_options resize = {.size = {7, 5}, .mode = HP_RESIZE_BICUBIC, .antialias = true};
    hp_crop_options crop = {.size = {3, 2}};
    hp_step steps[] = {{hp_resize_plan_step, &resize}, {hp_crop_plan_step, &crop}};
    hp_recipe recipe = fuzz_recipe(steps, 2);
    switch (bytes % 5) {
    case 0:
        recipe.read.indexed = recipe.unscaled = true;
        resize.mode = HP_RESIZE_NEAREST_EXACT;
        break;
    case 1:
        recipe.read.to_srgb = resize.linear = true;
        break;
    case 2: /* the crop comes first, and lets a JPEG skip */
        steps[0] = steps[1];
        recipe.step_count = 1;
        break;
    case 3:
        recipe.fast_decode = true;
        resize.size[0] = 4;
        resize.size[1] = 2;
        break;
    default:
        recipe.read.keep_metadata = true;
        recipe.read.allow_truncated = bytes % 2;
        recipe.step_count = 1;
    }
    const hp_codec *formats[] = {&hp_png_codec, &hp_jpeg_codec, &hp_npy_codec};
    fuzz_job(&recipe, fuzz_file(data, bytes), formats[bytes % 3]);
    return 0;
}
