#include "codecs/png/png_fast_rows.h"

#include <string.h>

#include "codecs/png/png_filter.h"
#include "codecs/png/png_pixel_data.h"
#include "codecs/png/png_unfilter.h"

/* The first row of a group repeats the last of the group before, already restored. */
enum { NEW_ROWS = HP_PNG_GROUP_ROWS - 1 };

struct hp_png_fast_rows {
    const hp_reader *reader;
    hp_png_group group;
    bool has_palette;
    uint8_t colours[256][4]; /* past the palette's end they are opaque black, as in libpng */
    hp_png_pixel_data data;
};

static void set_colours(hp_png_fast_rows *fast, const hp_palette *palette)
{
    memset(fast->colours, 0, sizeof fast->colours);
    for (int i = 0; i < palette->entries; i++)
        memcpy(fast->colours[i], palette->rgb[i], sizeof palette->rgb[i]);
    for (int i = 0; i < HP_COUNT(fast->colours); i++)
        fast->colours[i][3] = i < palette->alpha_entries ? palette->alpha[i] : UINT8_MAX;
}

hp_png_fast_rows *hp_png_fast_rows_open(hp_reader *reader, hp_range chunks,
                                        const hp_palette *palette, hp_error *error)
{
    hp_shape shape = reader->tensor.shape;
    int64_t pixel_bytes = palette ? 1 : shape.c * hp_type_bytes(reader->tensor.type);
    int64_t bytes = shape.w * pixel_bytes, stride = bytes + HP_PNG_MARGIN;
    hp_png_fast_rows *fast = hp_arena_alloc(reader->arena, 1, sizeof *fast, error);
    uint8_t *rows =
        fast ? hp_arena_zeroed(reader->arena, 2, HP_PNG_GROUP_ROWS * stride, error) : NULL;
    if (!rows)
        return NULL;
    fast->reader = reader;
    fast->group = (hp_png_group){.filtered = rows,
                                 .filtered_stride = 1 + bytes,
                                 .restored = rows + HP_PNG_GROUP_ROWS * stride,
                                 .restored_stride = stride,
                                 .pixel_bytes = pixel_bytes};
    fast->has_palette = palette != NULL;
    if (palette)
        set_colours(fast, palette);
    int64_t total = shape.h * fast->group.filtered_stride;
    return hp_png_pixel_data_open(&fast->data, &reader->input, chunks, total, error) ? fast : NULL;
}

/* Decodes the group whose new rows start at `first`. */
static bool decode_group(hp_png_fast_rows *fast, int64_t first, hp_error *error)
{
    const hp_reader *reader = fast->reader;
    hp_png_group *group = &fast->group;
    int64_t left = reader->tensor.shape.h - first, count = hp_min(left, NEW_ROWS);
    int64_t stride = group->filtered_stride;
    if (!hp_png_pixel_data_read(&fast->data, group->filtered + stride, count * stride, error) ||
        (count == left && !hp_png_pixel_data_finish(&fast->data, error)))
        return false;
    for (int64_t y = 1; y <= count; y++)
        fast->data.doubtful |= group->filtered[y * stride] > HP_PNG_PAETH;
    if (fast->data.doubtful || first >= reader->wanted[HP_AXIS_H].end)
        return true;
    group->bytes = reader->wanted[HP_AXIS_W].end * group->pixel_bytes;
    memcpy(group->filtered + 1, group->restored + NEW_ROWS * group->restored_stride, group->bytes);
    hp_png_unfilter(group);
    return true;
}

static void deliver_row(const hp_png_fast_rows *fast, const uint8_t *restored, uint8_t *row)
{
    const hp_tensor *tensor = &fast->reader->tensor;
    hp_range columns = fast->reader->wanted[HP_AXIS_W];
    if (fast->has_palette) {
        /* With three channels, a pixel overwrites the fourth byte of the one before. */
        int64_t channels = tensor->shape.c, last = columns.end - 1;
        for (int64_t x = columns.first; x < last; x++)
            memcpy(row + x * channels, fast->colours[restored[x]], sizeof fast->colours[0]);
        memcpy(row + last * channels, fast->colours[restored[last]], channels);
        return;
    }
    int64_t start = columns.first * fast->group.pixel_bytes, bytes = fast->group.bytes - start;
    memcpy(row + start, restored + start, bytes);
    if (tensor->type == HP_U16)
        hp_reverse_bytes(row + start, 2, bytes / 2);
}

int64_t hp_png_fast_rows_read(hp_png_fast_rows *fast, const hp_view *view, hp_range rows,
                              hp_error *error)
{
    const hp_png_group *group = &fast->group;
    hp_range wanted = fast->reader->wanted[HP_AXIS_H];
    for (int64_t y = rows.first; y < rows.end; y++) {
        if (y % NEW_ROWS == 0 && !decode_group(fast, y, error))
            return -1;
        if (fast->data.doubtful)
            return y;
        if (y >= wanted.first && y < wanted.end)
            deliver_row(fast, group->restored + (1 + y % NEW_ROWS) * group->restored_stride,
                        hp_view_row(view, 0, y));
    }
    return rows.end;
}
