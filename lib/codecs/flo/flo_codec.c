/* Middlebury's .flo, for optical flow: a header, and then rows of x and y offsets in fp32. */
#include <inttypes.h>
#include <math.h>

#include "codecs/array/array_read.h"
#include "codecs/raster/raster.h"
#include "codecs/remnant.h"
#include "codecs/table.h"

enum { PIXEL_BYTES = 2 * sizeof(float) };

typedef struct {
    char magic[4];
    int32_t width, height;
} flo_header;

static bool read_rows(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    return hp_raster_read(reader, reader->state, view, rows, error);
}

/* Looks for a vector that is marked as unknown. Flow that has none can take every filter. */
static bool find_holes(hp_reader *reader, int64_t end, hp_error *error)
{
    const float limit = 1e9f;
    float offsets[4096];
    int32_t unknown = 0;
    int64_t got = 1;
    for (int64_t at = sizeof(flo_header); at < end && got > 0 && !unknown; at += got) {
        got = hp_input_read(&reader->input, at, offsets, hp_min(end - at, sizeof offsets), error);
        for (int64_t i = 0; i < got / (int64_t)sizeof(float); i++)
            unknown |= !(fabsf(offsets[i]) <= limit);
    }
    if (unknown)
        reader->description.hole = (hp_hole){HP_HOLE_HUGE, limit};
    return got >= 0;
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
    hp_raster *raster = hp_arena_alloc(reader->arena, 1, sizeof *raster, error);
    if (!raster || !hp_reader_set_image(reader, header.width, header.height, 2, HP_F32, error))
        return false;
    *raster = (hp_raster){sizeof header, (int64_t)header.width * PIXEL_BYTES, 8 * PIXEL_BYTES};
    reader->description.vectors = reader->description.bands = true;
    reader->state = raster;
    reader->read = read_rows;
    reader->ordered = false;
    int64_t end = hp_raster_end(raster, &reader->tensor.shape);
    int64_t size = hp_input_size(&reader->input, end + 1, error);
    if (size < 0 || (size < end && !hp_reader_accept_cut(reader, HP_TRUNCATED, error)))
        return false;
    if (size > end) {
        reader->extras = "the data that follows its flow";
        hp_warn(reader->warnings, "more data follows its flow, and is ignored");
    }
    raster->available = hp_min(size, end);
    reader->held_bytes = reader->input.regular ? 0 : size;
    return find_holes(reader, raster->available, error);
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
    .carries = HP_CARRIES_BANDS | HP_CARRIES_HOLE,
    .is_whole = is_whole,
    .functions = {open_reader, open_writer},
};
