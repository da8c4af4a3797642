/* Reads the input as an AV1 picture and as a WebP's frame, for how finely they are coded. */
#include <stdlib.h>

#include "codecs/avif/module/av1_quantiser.h"
#include "codecs/webp/module/webp_quality.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    hp_bytes input = {data, (int64_t)bytes};
    int quantiser = hp_av1_quantiser(input), quality = hp_webp_quality_of(input);
    if (quantiser < 0 || quantiser > 255 || quality < 0 || quality > 100)
        abort();
    return 0;
}
