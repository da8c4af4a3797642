/* Reads the input as the boxes of a HEIF file, and lays out and checks its coded pictures. */
#include <stdlib.h>

#include "codecs/heif/module/heif_layout.h"
#include "codecs/heif/module/hevc_check.h"
#include "tests/fuzz/harness.h"

static void check_tiles(const hp_heif_file *file, const hp_heif_layout *layout)
{
    hp_heif_frame frame = layout->frame;
    if (frame.orientation < 1 || frame.orientation > 8)
        abort();
    for (const hp_heif_tile *tile = layout->tiles; tile; tile = tile->next) {
        hp_range columns = tile->columns, rows = tile->rows;
        if (columns.first < hp_max(tile->x, 0) || rows.first < hp_max(tile->y, 0) ||
            columns.end > hp_min(tile->x + tile->width, frame.columns.end - frame.columns.first) ||
            rows.end > hp_min(tile->y + tile->height, frame.rows.end - frame.rows.first))
            abort();
        hp_arena arena = {0};
        hp_bytes data;
        hp_error error;
        if (tile->item && hp_heif_read(file, tile->item, &arena, &data, &error))
            hp_hevc_parameters_fit(data, tile->width, tile->height);
        hp_arena_free(&arena);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    hp_input input = {.fd = -1, .memory = data, .regular = true, .size = (int64_t)bytes};
    hp_arena arena = {0};
    hp_heif_file file;
    hp_heif_layout layout;
    hp_error error;
    if (hp_heif_open(&file, &input, &arena, &error) &&
        hp_heif_lay_out(&file, 1 << 28, &arena, &layout, &error))
        check_tiles(&file, &layout);
    hp_arena_free(&arena);
    return 0;
}
