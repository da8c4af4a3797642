/* Reads the input as the boxes of a HEIC or AVIF, as is done before libheif sees the file. */
#include <stdlib.h>
#include <string.h>

#include "codecs/heif/module/heif_boxes.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    uint8_t *file = malloc(bytes);
    if (!file)
        abort();
    memcpy(file, data, bytes);
    hp_heif_facts facts = hp_heif_take_facts((hp_heif_bytes){file, file + bytes});
    uint32_t items[] = {3, 1, 2};
    int pictures = hp_heif_count_pictures(&facts, items, HP_COUNT(items));
    if (facts.orientation < 1 || facts.orientation > 8 || pictures < 0)
        abort();
    free(file);
    return 0;
}
