/* Middlebury's .flo, for optical flow: a header, and then rows of x and y offsets in fp32. */
#include <inttypes.h>

#include "codecs/array/array_read.h"
#include "codecs/raster/raster.h"
#include "codecs/remnant.h"
#include "codecs/table.h"

enum { PIXEL_BYTES = 2 * sizeof(float) };

typedef struct {
    char magic[4];
    int32_t width, height;
} flo_header;

typedef struct {
    hp_raster raster;
    bool goes_on; /* after the last row */
} flo_source;

static bool read_rows(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    flo_source *source = reader->state;
    if (!hp_raster_read(reader, &source->raster, view, rows, error))
        return false;
    if (rows.end < reader->tensor.shape.h)
        return true;
    uint8_t extra;
    int64_t end = hp_raster_end(&source->raster, &reader->tensor.shape);
    int64_t got = hp_input_read(&reader->input, end, &extra, 1, error);
    source->goes_on = got > 0;
    return got >= 0;
}

static void report(const hp_reader *reader, hp_warnings *warnings)
{
    const flo_source *source = reader->state;
    if (source->goes_on)
        hp_warn(warnings, "more data follows its flow, and is ignored");
}

static bool open_reader(hp_reader *reader, hp_error *error)
{
    flo_header header;
    if (!hp_input_read_all(&reader->input, 0, &header, sizeof header, error))
        return false;
    if (header.width < 1 || header.height < 1)
        return hp_fail(error,
                       "its .flo header is corrupt: the size is %" PRId32 "x%" PRId32
                       "; copy or export it again",
                       header.width, header.height);
    if (reader->options.flow) {
        hp_npy_header array = {.type = HP_F32, .dims = {3, {header.height, header.width, 2}}};
        return hp_array_open_samples(reader, &array, sizeof header, error);
    }
    flo_source *source = hp_arena_zeroed(reader->arena, 1, sizeof *source, error);
    if (!source || !hp_reader_set_image(reader, header.width, header.height, 2, HP_F32, error))
        return false;
    source->raster =
        (hp_raster){sizeof header, (int64_t)header.width * PIXEL_BYTES, 8 * PIXEL_BYTES};
    reader->state = source;
    reader->read = read_rows;
    reader->report = report;
    return hp_raster_open(reader, &source->raster, error);
}

static bool open_writer(hp_writer *writer, hp_error *error)
{
    const hp_shape *shape = &writer->tensor.shape;
    flo_header header = {{'P', 'I', 'E', 'H'}, (int32_t)shape->w, (int32_t)shape->h};
    return hp_raster_open_writer(writer, &header, sizeof header, 0, error);
}

static bool is_whole(hp_input *file)
{
    flo_header header;
    return hp_remnant_read(file, 0, &header, sizeof header) == sizeof header && header.width &&
           header.height &&
           (file->size - (int64_t)sizeof header) / PIXEL_BYTES >=
               (int64_t)header.width * header.height;
}

const hp_codec hp_flo_codec = {
    .name = "flo",
    .title = ".flo",
    .extensions = {".flo"},
    .signatures = {HP_SIGNATURE(0, "PIEH")},
    .image = true,
    .types = HP_BIT(HP_F32),
    .channels = HP_BIT(2),
    .is_whole = is_whole,
    .functions = {open_reader, open_writer},
};
