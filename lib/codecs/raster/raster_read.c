#include <string.h>

#include "codecs/raster/raster.h"

enum { PIECE_BYTES = 32 << 10 }; /* on the stack, which may be small */

typedef struct {
    hp_reader *reader;
    const hp_raster *raster;
    const hp_view *view;
    int64_t pixel_bytes; /* in the tensor */
    hp_error *error;
} raster_call;

/* What is missing is filled in, so a cut file of any length could claim a huge picture. */
static bool accept_cut(hp_reader *reader, hp_error *error)
{
    return hp_reader_accept_cut(reader, HP_TRUNCATED, error) &&
           hp_reader_check_claim(reader, error);
}

bool hp_raster_open(hp_reader *reader, hp_raster *raster, hp_error *error)
{
    hp_input *input = &reader->input;
    int64_t end = hp_raster_end(raster, &reader->tensor.shape);
    reader->ordered = !input->regular && !raster->bottom_up;
    int64_t needed = reader->ordered ? raster->start : end;
    int64_t size = hp_input_size(input, needed, error);
    if (size < 0 || (size < needed && !accept_cut(reader, error)))
        return false;
    raster->available = size < needed ? size : end;
    if (reader->ordered)
        hp_input_stream(input);
    else if (!input->regular)
        reader->held_bytes = size;
    return true;
}

/* Returns how many of the `bytes` there are, or -1 on failure. */
static int64_t fetch(const raster_call *call, int64_t offset, uint8_t *to, int64_t bytes)
{
    hp_reader *reader = call->reader;
    bytes = hp_clamp(call->raster->available - offset, 0, bytes);
    int64_t got = bytes ? hp_input_read(&reader->input, offset, to, bytes, call->error) : 0;
    if (got < 0 || got == bytes)
        return got;
    /* Only a pipe may end here: a file that does has shrunk since it was opened. */
    bool accepted =
        reader->ordered ? accept_cut(reader, call->error) : hp_input_truncated(call->error);
    return accepted ? got : -1;
}

static int64_t offset_of(const raster_call *call, int64_t y)
{
    const hp_raster *raster = call->raster;
    int64_t stored = raster->bottom_up ? call->reader->tensor.shape.h - 1 - y : y;
    return raster->start + stored * raster->stride;
}

/* Fills `pixels` at `to` from the `bytes` at `stored`, which may be too few, or be `to` itself. */
static bool deliver(const raster_call *call, const uint8_t *stored, int64_t bytes, uint8_t *to,
                    int64_t pixels)
{
    const hp_raster *raster = call->raster;
    int64_t present = hp_clamp(bytes * 8 / raster->pixel_bits, 0, pixels);
    memset(to + present * call->pixel_bytes, 0, (pixels - present) * call->pixel_bytes);
    if (raster->unpack)
        return raster->unpack(call->reader, stored, to, present, call->error);
    if (stored != to)
        memcpy(to, stored, present * call->pixel_bytes);
    return true;
}

static bool read_in_place(const raster_call *call, int64_t y, int64_t count)
{
    uint8_t *to = hp_view_row(call->view, 0, y);
    int64_t got = fetch(call, offset_of(call, y), to, count * call->raster->stride);
    return got >= 0 && deliver(call, to, got, to, count * call->reader->tensor.shape.w);
}

static bool read_short_rows(const raster_call *call, int64_t y, int64_t count)
{
    uint8_t buffer[PIECE_BYTES];
    int64_t first = hp_min(offset_of(call, y), offset_of(call, y + count - 1));
    int64_t got = fetch(call, first, buffer, count * call->raster->stride);
    bool ok = got >= 0;
    for (int64_t row = y; ok && row < y + count; row++) {
        int64_t at = offset_of(call, row) - first;
        ok = deliver(call, buffer + at, got - at, hp_view_row(call->view, 0, row),
                     call->reader->tensor.shape.w);
    }
    return ok;
}

/* Reads pieces of a multiple of 8 pixels, so that each starts on a byte. The last takes the row's
 * padding with it. */
static bool read_long_row(const raster_call *call, int64_t y)
{
    enum { MOST_PADDING = 8 };
    uint8_t buffer[PIECE_BYTES + MOST_PADDING];
    int64_t bits = call->raster->pixel_bits, width = call->reader->tensor.shape.w;
    int64_t step = PIECE_BYTES / bits * 8;
    for (int64_t x = 0; x < width; x += step) {
        int64_t at = x * bits / 8;
        int64_t bytes = x + step < width ? step * bits / 8 : call->raster->stride - at;
        int64_t got = fetch(call, offset_of(call, y) + at, buffer, hp_min(bytes, sizeof buffer));
        uint8_t *to = hp_view_row(call->view, 0, y) + x * call->pixel_bytes;
        if (got < 0 || !deliver(call, buffer, got, to, hp_min(step, width - x)))
            return false;
    }
    return true;
}

bool hp_raster_read(hp_reader *reader, const hp_raster *raster, const hp_view *view, hp_range rows,
                    hp_error *error)
{
    const hp_tensor *tensor = &reader->tensor;
    raster_call call = {reader, raster, view, tensor->shape.c * hp_type_bytes(tensor->type), error};
    if (!reader->ordered)
        rows = hp_overlap(rows, reader->wanted[HP_AXIS_H]);
    bool as_stored = !raster->unpack && raster->stride == hp_tensor_row_bytes(tensor), ok = true;
    for (int64_t count; ok && rows.first < rows.end; rows.first += count) {
        count = raster->bottom_up ? 1 : hp_raster_adjacent_rows(view, rows);
        if (as_stored && (count > 1 || raster->stride >= HP_RASTER_DIRECT_BYTES)) {
            ok = read_in_place(&call, rows.first, count);
            continue;
        }
        count = hp_clamp(PIECE_BYTES / raster->stride, 1, rows.end - rows.first);
        ok = raster->stride > PIECE_BYTES ? read_long_row(&call, rows.first)
                                          : read_short_rows(&call, rows.first, count);
    }
    return ok;
}
