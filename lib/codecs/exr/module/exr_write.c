/* Writes OpenEXR: one part of scan lines with ZIP compression. Each chunk is compressed on its own,
 * on any thread, so the threads do not change the file. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "codecs/exr/module/exr_header.h"
#include "codecs/exr/module/exr_write.h"
#include "codecs/exr/module/exr_zip.h"
#include "core/fp16.h"

typedef struct {
    /* The table of offsets comes first, so a pipe gets the file only once it is whole. */
    hp_buffer held;
    hp_output to_held, *file;
    int64_t table_at, *offsets;
    hp_exr_header header;
} exr_sink;

/* As it is in the file. */
typedef struct {
    int32_t y, bytes;
    uint8_t data[];
} chunk_packet;

/* Puts a row at `to` as its channel's `type`, and returns where it ends. */
static uint8_t *put_row(const hp_tensor *tensor, const void *row, hp_type type, uint8_t *to)
{
    if (type == tensor->type)
        return mempcpy(to, row, hp_tensor_row_bytes(tensor));
    for (const float *from = row; from < (const float *)row + tensor->shape.w; from++) {
        if (type == HP_F16)
            to = mempcpy(to, &(uint16_t){hp_half_round(*from)}, 2);
        else
            to = mempcpy(to, &(uint32_t){(uint32_t)fmin(fmax(rint(*from), 0), UINT32_MAX)}, 4);
    }
    return to;
}

static bool pack(const hp_writer *writer, const hp_view *view, hp_range rows, void *scratch,
                 void *packet_memory, hp_error *error)
{
    (void)error;
    const exr_sink *sink = writer->state;
    const hp_exr_written_channel *channels = sink->header.channels;
    chunk_packet *packet = packet_memory;
    uint8_t *end = packet->data;
    for (int64_t y = rows.first; y < rows.end; y++)
        for (int64_t c = 0; c < writer->tensor.shape.c; c++)
            end = put_row(&writer->tensor, hp_view_row(view, channels[c].plane, y),
                          channels[c].type, end);
    packet->y = (int32_t)rows.first + sink->header.top;
    packet->bytes = (int32_t)hp_exr_zip(packet->data, end - packet->data, scratch);
    return true;
}

static bool write_chunks(hp_writer *writer, const hp_view *packets, hp_range chunks,
                         hp_error *error)
{
    exr_sink *sink = writer->state;
    for (int64_t i = chunks.first; i < chunks.end; i++) {
        const chunk_packet *packet = (const void *)hp_view_row(packets, 0, i);
        sink->offsets[i] = sink->file->position;
        if (!hp_output_write(sink->file, packet, (int64_t)sizeof *packet + packet->bytes, error))
            return false;
    }
    if (chunks.end < packets->tensor.shape.h)
        return true;
    return hp_output_write_at(sink->file, sink->table_at, sink->offsets, 8 * chunks.end, error) &&
           (sink->file == writer->output ||
            hp_output_write(writer->output, sink->held.data, sink->held.size, error));
}

static void release(hp_writer *writer)
{
    exr_sink *sink = writer->state;
    free(sink->held.data);
}

bool hp_exr_open_writer(hp_writer *writer, hp_error *error)
{
    hp_shape shape = writer->tensor.shape;
    writer->least_rows = hp_min(HP_EXR_ZIP_ROWS, shape.h);
    int64_t chunk_bytes = writer->least_rows * shape.c * hp_tensor_row_bytes(&writer->tensor);
    if (chunk_bytes > INT32_MAX)
        return hp_fail(error, "the result's rows are too long for OpenEXR; write .npy instead");
    int64_t chunks = hp_div_up(shape.h, HP_EXR_ZIP_ROWS);
    exr_sink *sink = hp_arena_alloc(writer->arena, 1, sizeof *sink, error);
    int64_t *offsets = sink ? hp_arena_zeroed(writer->arena, chunks, sizeof *offsets, error) : NULL;
    if (!offsets)
        return false;
    *sink = (exr_sink){.held = HP_EMPTY_BUFFER, .offsets = offsets};
    sink->to_held = hp_output_to_buffer(&sink->held, writer->output->name);
    sink->file = writer->output->seekable ? writer->output : &sink->to_held;
    writer->state = sink;
    writer->pack = pack;
    writer->write = write_chunks;
    writer->release = release;
    writer->scratch_bytes = hp_exr_zip_scratch_bytes(chunk_bytes);
    writer->packet_bytes = hp_round_up((int64_t)sizeof(chunk_packet) + chunk_bytes, HP_ALIGNMENT);
    if (!hp_exr_write_header(writer, sink->file, &sink->header, error))
        return false;
    sink->table_at = sink->file->position;
    return hp_output_write(sink->file, offsets, 8 * chunks, error);
}
