/* Writes TIFF: a header, the strips, and then a directory for each page. libtiff's writer needs to
 * seek, and takes one page after another, where the rows of a volume come for all pages at once.
 *
 * The header says where the strips end. Without compression that is known from the start, so a
 * pipe gets each row as it comes. Compressed strips wait in memory for a pipe. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "codecs/tiff/module/tiff_module.h"
#include "codecs/tiff/module/tiff_trailer.h"

enum { STRIP_BYTES = 256 << 10, DEFLATE_LEVEL = 6, STRIPS_AT = HP_TIFF_BIG_HEADER_BYTES };

typedef struct {
    hp_tiff_trailer trailer;
    int64_t end;     /* of the strips: so far if they are compressed, and otherwise of all */
    uint8_t *strip;  /* room to join rows that are not compressed */
    hp_output *file; /* the writer's output, or `waiting` */
    hp_output waiting;
    hp_buffer buffer;
} tiff_sink;

static bool write_header(const hp_writer *writer, hp_output *to, hp_error *error)
{
    const tiff_sink *sink = writer->state;
    uint8_t header[STRIPS_AT];
    hp_tiff_trailer_header(&sink->trailer, writer, hp_round_up(sink->end, 2), header);
    to->position = 0;
    return hp_output_write(to, header, sizeof header, error);
}

static bool write_trailer(const hp_writer *writer, hp_error *error)
{
    tiff_sink *sink = writer->state;
    writer->output->position = sink->end;
    return (sink->end % 2 == 0 || hp_output_write(writer->output, "", 1, error)) &&
           hp_tiff_trailer_write(&sink->trailer, writer, writer->output, hp_round_up(sink->end, 2),
                                 error);
}

static void join_rows(const hp_view *view, int64_t z, hp_range rows, uint8_t *to)
{
    int64_t row_bytes = hp_tensor_row_bytes(&view->tensor);
    for (int64_t y = rows.first; y < rows.end; y++, to += row_bytes)
        memcpy(to, hp_view_row(view, z, y), row_bytes);
}

/* Each page lies in one piece, which some readers rely on. */
static bool write_plain(hp_writer *writer, const hp_view *view, hp_range rows, hp_error *error)
{
    tiff_sink *sink = writer->state;
    hp_shape shape = writer->tensor.shape;
    int64_t row_bytes = hp_tensor_row_bytes(&writer->tensor), most = sink->trailer.strip_rows;
    for (int64_t z = 0; z < shape.d; z++) {
        writer->output->position = STRIPS_AT + (z * shape.h + rows.first) * row_bytes;
        for (int64_t y = rows.first; y < rows.end; y += most) {
            int64_t count = hp_min(most, rows.end - y);
            join_rows(view, z, (hp_range){y, y + count}, sink->strip);
            if (!hp_output_write(writer->output, sink->strip, count * row_bytes, error))
                return false;
        }
    }
    return rows.end < shape.h || write_trailer(writer, error);
}

/* Replaces each level with its difference from that of the pixel to its left. */
static void predict(const hp_tensor *tensor, void *row)
{
    int64_t channels = tensor->shape.c;
    for (int64_t i = tensor->shape.w * channels - 1; i >= channels; i--) {
        if (tensor->type == HP_U8)
            ((uint8_t *)row)[i] -= ((uint8_t *)row)[i - channels];
        else
            ((uint16_t *)row)[i] -= ((uint16_t *)row)[i - channels];
    }
}

/* A packet has the lengths of one strip of each page, and then those strips. */
static bool pack(const hp_writer *writer, const hp_view *view, hp_range rows, void *scratch,
                 void *packet, hp_error *error)
{
    const tiff_sink *sink = writer->state;
    int64_t pages = writer->tensor.shape.d, row_bytes = hp_tensor_row_bytes(&writer->tensor);
    int64_t bytes = (rows.end - rows.first) * row_bytes, *lengths = packet;
    uint8_t *to = (uint8_t *)(lengths + pages);
    for (int64_t z = 0; z < pages; z++) {
        join_rows(view, z, rows, scratch);
        for (int64_t at = 0; sink->trailer.predicted && at < bytes; at += row_bytes)
            predict(&writer->tensor, (uint8_t *)scratch + at);
        uLongf length = compressBound(bytes);
        if (compress2(to, &length, scratch, bytes, DEFLATE_LEVEL) != Z_OK)
            return hp_fail_memory(error, "out of memory compressing the TIFF");
        lengths[z] = (int64_t)length;
        to += length;
    }
    return true;
}

static bool write_packets(hp_writer *writer, const hp_view *view, hp_range strips, hp_error *error)
{
    tiff_sink *sink = writer->state;
    hp_tiff_trailer *trailer = &sink->trailer;
    int64_t pages = writer->tensor.shape.d;
    for (int64_t strip = strips.first; strip < strips.end; strip++) {
        const int64_t *lengths = (const int64_t *)hp_view_row(view, 0, strip);
        int64_t start = sink->end;
        for (int64_t z = 0; z < pages; z++) {
            trailer->offsets[z * trailer->strips_per_page + strip] = sink->end;
            trailer->bytes[z * trailer->strips_per_page + strip] = lengths[z];
            sink->end += lengths[z];
        }
        if (!hp_output_write_at(sink->file, start, lengths + pages, sink->end - start, error))
            return false;
    }
    if (strips.end < trailer->strips_per_page)
        return true;
    return write_header(writer, sink->file, error) &&
           (sink->file == writer->output ||
            hp_output_write(writer->output, sink->buffer.data, sink->end, error)) &&
           write_trailer(writer, error);
}

static void start_compressed(hp_writer *writer)
{
    tiff_sink *sink = writer->state;
    sink->waiting = hp_output_to_buffer(&sink->buffer, writer->output->name);
    sink->file = writer->output->seekable ? writer->output : &sink->waiting;
    writer->pack = pack;
    writer->write = write_packets;
    writer->least_rows = sink->trailer.strip_rows;
    writer->scratch_bytes = writer->least_rows * hp_tensor_row_bytes(&writer->tensor);
    int64_t most = (int64_t)(compressBound(writer->scratch_bytes) + sizeof(int64_t));
    writer->packet_bytes = hp_round_up(writer->tensor.shape.d * most, HP_ALIGNMENT);
}

static bool start_plain(hp_writer *writer, hp_error *error)
{
    tiff_sink *sink = writer->state;
    hp_tiff_trailer *trailer = &sink->trailer;
    hp_shape shape = writer->tensor.shape;
    int64_t row_bytes = hp_tensor_row_bytes(&writer->tensor);
    for (int64_t i = 0; i < shape.d * trailer->strips_per_page; i++) {
        int64_t top = i % trailer->strips_per_page * trailer->strip_rows;
        trailer->offsets[i] = sink->end;
        trailer->bytes[i] = hp_min(trailer->strip_rows, shape.h - top) * row_bytes;
        sink->end += trailer->bytes[i];
    }
    writer->write = write_plain;
    if (shape.d > 1 && !writer->output->seekable)
        writer->least_rows = shape.h;
    sink->strip = hp_arena_alloc(writer->arena, trailer->strip_rows, row_bytes, error);
    return sink->strip && write_header(writer, writer->output, error);
}

static void release(hp_writer *writer)
{
    free(((tiff_sink *)writer->state)->buffer.data);
}

bool hp_tiff_open_writer(hp_writer *writer, hp_error *error)
{
    const hp_tensor *tensor = &writer->tensor;
    if (tensor->shape.c > UINT16_MAX)
        return hp_fail(error,
                       "the result has %" PRId64 " channels, over TIFF's limit of %d; write .npy "
                       "instead",
                       tensor->shape.c, UINT16_MAX);
    tiff_sink *sink = hp_arena_alloc(writer->arena, 1, sizeof *sink, error);
    if (!sink)
        return false;
    *sink = (tiff_sink){.end = STRIPS_AT, .buffer = HP_EMPTY_BUFFER};
    writer->state = sink;
    writer->release = release;

    hp_tiff_trailer *trailer = &sink->trailer;
    trailer->strip_rows = hp_clamp(STRIP_BYTES / hp_tensor_row_bytes(tensor), 1, tensor->shape.h);
    trailer->strips_per_page = hp_div_up(tensor->shape.h, trailer->strip_rows);
    trailer->deflated = writer->options.small;
    /* Neighbouring indices are not near in value. */
    trailer->predicted = trailer->deflated && hp_type_is_levels(tensor->type) &&
                         !writer->description.palette.entries;
    int64_t strips = tensor->shape.d * trailer->strips_per_page;
    trailer->offsets = hp_arena_alloc(writer->arena, 2 * strips, sizeof(int64_t), error);
    if (!trailer->offsets || !hp_tiff_trailer_open(trailer, writer, error))
        return false;
    trailer->bytes = trailer->offsets + strips;
    if (!trailer->deflated)
        return start_plain(writer, error);
    start_compressed(writer);
    return true;
}
