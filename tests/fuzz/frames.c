/* Runs the code that finds where a file ends without decoding it. It cuts the input into frames,
 * from a file and from a pipe, which must agree. That also walks the blocks of a GIF. And it asks
 * whether the input is a whole file. */
#include "codecs/frames.h"

#include <stdlib.h>

#include "codecs/remnant.h"
#include "tests/fuzz/harness.h"

/* A hash of the frames' formats and extents, and of whether all were found. */
static uint64_t list_frames(const char *path)
{
    hp_frames frames;
    hp_frame frame;
    hp_error error = {0};
    uint64_t hash = 0;
    hp_recipe recipe = fuzz_recipe(NULL, 0);
    bool ok = hp_frames_start(&frames, hp_source_named(path), &recipe.read, &error);
    while (ok && (ok = hp_frames_next(&frames, &frame, &error)) && frame.format) {
        hash = hash * 31 + (uintptr_t)frame.format;
        hash = hash * 31 + (frame.owned ? frame.source.size : frame.source.page);
        free(frame.owned);
    }
    hp_frames_close(&frames);
    if (!ok && !error.text[0])
        abort();
    return hash * 2 + ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    if (bytes > FUZZ_PIPE_BYTES)
        return -1;
    const char *file = fuzz_file(data, bytes);
    hp_is_remnant(file, false);
    if (list_frames(file) != list_frames(fuzz_pipe(data, bytes)))
        abort();
    return 0;
}
