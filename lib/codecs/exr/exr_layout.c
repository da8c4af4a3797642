#include "codecs/exr/exr_layout.h"

#include <string.h>

enum { TILED = 1 << 9, DEEP = 1 << 11, MULTIPART = 1 << 12 }; /* flags beside the version */
enum { NAME_BYTES = 256 };

/* Moves `at` past a header: attributes of a name, a type, a size and a value, and then a zero. */
static bool skip_header(hp_input *input, int64_t *at, hp_error *error)
{
    for (;;) {
        char head[2 * NAME_BYTES + 4 + 2] = {0}; /* the last two zeros end any name */
        int64_t got = hp_input_read(input, *at, head, sizeof head - 2, error);
        if (got <= 0)
            return got == 0 && hp_input_truncated(error);
        if (!head[0]) {
            ++*at;
            return true;
        }
        int64_t used = (int64_t)strlen(head) + 1;
        used += (int64_t)strlen(head + used) + 1;
        if (used > 2 * (int64_t)NAME_BYTES)
            return hp_exr_corrupt(error, "a name in its header is too long");
        uint32_t value_bytes;
        memcpy(&value_bytes, head + used, 4);
        *at += used + 4 + value_bytes;
    }
}

/* Sets `last` to the largest offset in the table, which ends where the earliest chunk starts. */
static bool read_table(hp_input *input, hp_exr_layout *layout, int64_t *last, hp_error *error)
{
    int64_t offsets[512], end = layout->size;
    for (int64_t at = layout->table_at; at < end && !layout->cut;) {
        int64_t got = hp_input_read(input, at, offsets, sizeof offsets, error);
        if (got < 0)
            return false;
        layout->cut = got < 8;
        for (int i = 0; i < got / 8 && at < end; i++) {
            at += 8;
            layout->cut |= offsets[i] < at || offsets[i] >= layout->size;
            end = hp_min(end, offsets[i]);
            *last = hp_max(*last, offsets[i]);
        }
    }
    layout->cut |= *last == 0;
    return true;
}

bool hp_exr_layout_read(hp_input *input, hp_exr_layout *layout, hp_error *error)
{
    *layout = (hp_exr_layout){.size = hp_input_size(input, HP_TOO_LARGE, error), .table_at = 8};
    uint32_t flags;
    if (layout->size < 0 || !hp_input_read_all(input, 4, &flags, 4, error))
        return false;
    for (;;) { /* an empty header ends a list of them */
        int64_t start = layout->table_at;
        if (!skip_header(input, &layout->table_at, error))
            return false;
        bool empty = layout->table_at == start + 1;
        if (!layout->parts)
            layout->header_end = layout->table_at;
        layout->parts += !empty;
        if (empty || !(flags & MULTIPART))
            break;
    }
    int64_t last = 0;
    if (!read_table(input, layout, &last, error))
        return false;
    if (layout->cut || flags & (DEEP | MULTIPART))
        return true;
    int64_t data_at = last + (flags & TILED ? 20 : 8); /* past its place and its size */
    uint32_t bytes = 0;
    if (hp_input_read(input, data_at - 4, &bytes, 4, error) < 0)
        return false;
    layout->cut = bytes == 0 || data_at + bytes > layout->size;
    if (!layout->cut)
        layout->last_data = (hp_range){data_at, data_at + bytes};
    return true;
}
