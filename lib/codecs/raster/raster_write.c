#include <string.h>

#include "codecs/raster/raster.h"
#include "codecs/samples.h"

typedef struct {
    int64_t start; /* of the rows in the output */
    bool bottom_up, swapped;
    int64_t at, filled; /* where the buffer's bytes go, and how many it has */
    _Alignas(HP_ALIGNMENT) uint8_t buffer[HP_RASTER_BUFFER_BYTES];
} raster_sink;

static bool put(hp_writer *writer, const uint8_t *data, int64_t bytes, hp_error *error)
{
    raster_sink *sink = writer->state;
    sink->at += bytes;
    return hp_output_write_at(writer->output, sink->at - bytes, data, bytes, error);
}

static bool flush(hp_writer *writer, hp_error *error)
{
    raster_sink *sink = writer->state;
    int64_t bytes = sink->filled;
    sink->filled = 0;
    int sample_bytes = hp_type_bytes(writer->tensor.type);
    if (sink->swapped)
        hp_reverse_bytes(sink->buffer, sample_bytes, bytes / sample_bytes);
    return put(writer, sink->buffer, bytes, error);
}

static bool append(hp_writer *writer, const uint8_t *data, int64_t bytes, hp_error *error)
{
    raster_sink *sink = writer->state;
    if (!sink->swapped && bytes >= HP_RASTER_DIRECT_BYTES)
        return flush(writer, error) && put(writer, data, bytes, error);
    for (int64_t done = 0, piece; done < bytes; done += piece) {
        piece = hp_min(bytes - done, HP_RASTER_BUFFER_BYTES - sink->filled);
        memcpy(sink->buffer + sink->filled, data + done, piece);
        sink->filled += piece;
        if (sink->filled == HP_RASTER_BUFFER_BYTES && !flush(writer, error))
            return false;
    }
    return true;
}

static bool write_rows(hp_writer *writer, const hp_view *view, hp_range rows, hp_error *error)
{
    raster_sink *sink = writer->state;
    int64_t row_bytes = hp_tensor_row_bytes(&writer->tensor), height = writer->tensor.shape.h;
    sink->at = sink->start + (sink->bottom_up ? height - rows.end : rows.first) * row_bytes;
    for (int64_t done = 0, count; done < rows.end - rows.first; done += count) {
        int64_t y = sink->bottom_up ? rows.end - 1 - done : rows.first + done;
        count = sink->bottom_up ? 1 : hp_raster_adjacent_rows(view, (hp_range){y, rows.end});
        if (!append(writer, hp_view_row(view, 0, y), count * row_bytes, error))
            return false;
    }
    writer->output->position = sink->start + rows.end * row_bytes;
    return flush(writer, error);
}

bool hp_raster_open_writer(hp_writer *writer, const void *header, int64_t bytes, unsigned flags,
                           hp_error *error)
{
    raster_sink *sink = hp_arena_alloc(writer->arena, 1, sizeof *sink, error);
    if (!sink || !hp_output_write(writer->output, header, bytes, error))
        return false;
    sink->start = writer->output->position;
    sink->bottom_up = flags & HP_RASTER_BOTTOM_UP;
    sink->swapped = flags & HP_RASTER_BIG_ENDIAN && hp_type_bytes(writer->tensor.type) > 1;
    sink->filled = 0;
    writer->state = sink;
    writer->write = write_rows;
    if (sink->bottom_up && !writer->output->seekable)
        writer->least_rows = writer->tensor.shape.h;
    return true;
}
