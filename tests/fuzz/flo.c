/* Loads the input as the file of warp-grid --flow, and warps a small image by it. */
#include "pipeline/side_input.h"
#include "steps/warp_grid.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    enum { BORDERS = 5 };
    static const char image[] = "\x93NUMPY\1\0\x34\0{'descr':'|u1','fortran_order':False,"
                                "'shape':(3,5)}\nabcdefghijklmno";
    if (bytes == 0 || (data[0] != 'P' && data[0] != 0x93))
        return -1;
    hp_warp_options warp = {.source = HP_WARP_FLOW,
                            .field.file = fuzz_file(data, bytes),
                            .taps = 1 << data[bytes - 1] % 3,
                            .border = data[bytes - 1] % BORDERS};
    hp_step step = {hp_warp_plan_step, &warp};
    hp_recipe recipe = fuzz_recipe(&step, 1);
    hp_arena arena = {0};
    hp_warnings warnings;
    hp_error error;
    if (hp_side_input_load(&(hp_step){.side_input = &warp.field, .takes_flow = true},
                           hp_source_named(warp.field.file), &recipe, &arena, &warnings, &error))
        fuzz_job(&recipe, fuzz_file((const uint8_t *)image, sizeof image - 1), &hp_npy_codec);
    hp_arena_free(&arena);
    return 0;
}
