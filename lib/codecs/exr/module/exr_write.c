/* Writes OpenEXR: one part of scan lines with ZIP compression. Each chunk is compressed on its own,
 * on any thread, so the threads do not change the file. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codecs/exr/exr_layout.h"
#include "codecs/exr/module/exr_module.h"
#include "codecs/exr/module/exr_zip.h"
#include "codecs/writer.h"

enum { CHUNK_ROWS = 16, ZIP_COMPRESSION = 3, NAME_BYTES = 24 };

typedef struct {
    /* The table of offsets comes before the chunks, so a pipe gets the file only when it is whole.
     */
    hp_buffer held;
    hp_output to_held, *file;
    int64_t table_at, *offsets;
} exr_sink;

/* As it is in the file. */
typedef struct {
    int32_t y, bytes;
    uint8_t data[];
} chunk_packet;

/* A file lists its channels by name, which for colours is the tensor's order backwards. */
static int64_t plane_of(const hp_writer *writer, int64_t channel)
{
    int64_t count = writer->tensor.shape.c;
    return count <= 4 ? count - 1 - channel : channel;
}

static void name_plane(const hp_writer *writer, int64_t plane, char name[NAME_BYTES])
{
    int64_t count = writer->tensor.shape.c;
    const char *letters = count == 1 || (count == 2 && writer->description.alpha) ? "YA" : "RGBA";
    int digits = (int)hp_min(snprintf(NULL, 0, "%" PRId64, count - 1), NAME_BYTES - 4);
    if (count <= 4)
        snprintf(name, NAME_BYTES, "%c", letters[plane]);
    else
        snprintf(name, NAME_BYTES, "C%0*" PRId64, digits, plane);
}

static bool put_attribute(hp_output *file, const char *name, const char *type, const void *value,
                          int64_t bytes, hp_error *error)
{
    return hp_output_write(file, name, (int64_t)strlen(name) + 1, error) &&
           hp_output_write(file, type, (int64_t)strlen(type) + 1, error) &&
           hp_output_write(file, &(int32_t){(int32_t)bytes}, 4, error) &&
           hp_output_write(file, value, bytes, error);
}

static bool put_channels(const hp_writer *writer, hp_output *file, hp_error *error)
{
    hp_type type = writer->tensor.type;
    /* The type, a hint for lossy compressions, and the sampling across and down. */
    const int32_t traits[] = {type == HP_U32 ? 0 : type == HP_F16 ? 1 : 2, 0, 1, 1};
    int64_t count = writer->tensor.shape.c;
    char *list = hp_arena_alloc(writer->arena, count + 1, NAME_BYTES + sizeof traits, error);
    if (!list)
        return false;
    char *end = list;
    for (int64_t c = 0; c < count; c++) {
        name_plane(writer, plane_of(writer, c), end);
        end = mempcpy(end + strlen(end) + 1, traits, sizeof traits);
    }
    *end++ = 0;
    return put_attribute(file, "channels", "chlist", list, end - list, error);
}

static bool put_header(const hp_writer *writer, hp_output *file, hp_error *error)
{
    hp_shape shape = writer->tensor.shape;
    const int32_t window[] = {0, 0, (int32_t)shape.w - 1, (int32_t)shape.h - 1};
    const float one = 1, centre[2] = {0};
    const uint8_t zip = ZIP_COMPRESSION, top_down = 0;
    return hp_output_write(file, HP_EXR_SIGNATURE "\2\0\0\0", 8, error) &&
           put_channels(writer, file, error) &&
           put_attribute(file, "compression", "compression", &zip, 1, error) &&
           put_attribute(file, "dataWindow", "box2i", window, sizeof window, error) &&
           put_attribute(file, "displayWindow", "box2i", window, sizeof window, error) &&
           put_attribute(file, "lineOrder", "lineOrder", &top_down, 1, error) &&
           put_attribute(file, "pixelAspectRatio", "float", &one, sizeof one, error) &&
           put_attribute(file, "screenWindowCenter", "v2f", centre, sizeof centre, error) &&
           put_attribute(file, "screenWindowWidth", "float", &one, sizeof one, error) &&
           hp_output_write(file, "", 1, error);
}

static bool pack(const hp_writer *writer, const hp_view *view, hp_range rows, void *scratch,
                 void *packet_memory, hp_error *error)
{
    (void)error;
    chunk_packet *packet = packet_memory;
    uint8_t *end = packet->data;
    for (int64_t y = rows.first; y < rows.end; y++)
        for (int64_t c = 0; c < writer->tensor.shape.c; c++)
            end = mempcpy(end, hp_view_row(view, plane_of(writer, c), y),
                          hp_tensor_row_bytes(&writer->tensor));
    packet->y = (int32_t)rows.first;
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
    writer->least_rows = hp_min(CHUNK_ROWS, shape.h);
    int64_t chunk_bytes = writer->least_rows * shape.c * hp_tensor_row_bytes(&writer->tensor);
    if (chunk_bytes > INT32_MAX)
        return hp_fail(error, "the result's rows are too long for OpenEXR; write .npy instead");
    int64_t chunks = hp_div_up(shape.h, CHUNK_ROWS);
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
    if (!put_header(writer, sink->file, error))
        return false;
    sink->table_at = sink->file->position;
    return hp_output_write(sink->file, offsets, 8 * chunks, error);
}
