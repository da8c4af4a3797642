#include "codecs/colour/palette.h"

static bool find_highest_index(hp_reader *reader, int *highest, hp_error *error)
{
    enum { BAND_BYTES = 256 << 10 };
    hp_shape shape = reader->tensor.shape;
    int64_t band = hp_clamp(BAND_BYTES / shape.w, 1, shape.h);
    hp_view ring;
    if (!hp_view_alloc(&ring, &reader->tensor, band, reader->arena, error))
        return false;
    reader->wanted[HP_AXIS_W] = (hp_range){0, shape.w};
    reader->wanted[HP_AXIS_H] = (hp_range){0, shape.h};
    uint8_t most = 0;
    for (int64_t y = 0; y < shape.h; y++) {
        hp_view view = hp_view_at(&ring, y);
        if (y % band == 0 &&
            !reader->read(reader, &view, (hp_range){y, hp_min(y + band, shape.h)}, error))
            return false;
        const uint8_t *row = hp_view_row(&view, 0, y);
        for (int64_t x = 0; x < shape.w; x++)
            most = row[x] > most ? row[x] : most;
    }
    *highest = most;
    return true;
}

bool hp_palette_cover_indices(hp_reader *reader, int bits, hp_error *error)
{
    hp_palette *palette = &reader->description.palette;
    if (reader->options.indexed || palette->entries == 0 || palette->entries >= 1 << bits)
        return true;
    hp_arena arena = {0};
    hp_reader second = {.format = reader->format,
                        .options = reader->options,
                        .input = reader->input,
                        .arena = &arena,
                        .warnings = reader->warnings};
    second.options.indexed = true;
    second.options.keep_metadata = false;
    int highest = 0;
    bool ok = reader->format->functions.open_reader(&second, error) &&
              find_highest_index(&second, &highest, error);
    if (second.release)
        second.release(&second);
    hp_arena_free(&arena);
    reader->input = second.input; /* what is held of a pipe may have moved */
    palette->entries = (int)hp_max(palette->entries, highest + 1);
    return ok;
}
