/* BMP, which is only read. */
#include "codecs/bmp/bmp_runs.h"
#include "codecs/colour/palette.h"
#include "codecs/colour/profile.h"
#include "codecs/raster/raster.h"
#include "codecs/table.h"

typedef struct {
    hp_bmp_header header;
    hp_bmp_pixels pixels;
    hp_bmp_runs *runs; /* or, if that is NULL, the raster */
    hp_raster raster;
} bmp_source;

static bool unpack(const hp_reader *reader, const uint8_t *stored, void *samples, int64_t count,
                   hp_error *error)
{
    (void)error;
    const bmp_source *source = reader->state;
    hp_bmp_pixels_unpack(&source->pixels, stored, samples, count);
    return true;
}

static bool read_rows(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    const bmp_source *source = reader->state;
    return source->runs ? hp_bmp_runs_read(source->runs, view, rows, error)
                        : hp_raster_read(reader, &source->raster, view, rows, error);
}

static bool read_profile(hp_reader *reader, const hp_bmp_header *header, hp_error *error)
{
    if (header->profile_bytes > HP_MAX_PROFILE_BYTES)
        return hp_profile_too_large(error);
    uint8_t *profile = hp_arena_alloc(reader->arena, header->profile_bytes, 1, error);
    if (!profile)
        return false;
    int64_t got =
        hp_input_read(&reader->input, header->profile_start, profile, header->profile_bytes, error);
    if (got < 0)
        return false;
    hp_profile_set(&reader->description.colour, profile, got);
    return true;
}

static bool open_reader(hp_reader *reader, hp_error *error)
{
    bmp_source *source = hp_arena_zeroed(reader->arena, 1, sizeof *source, error);
    if (!source || !hp_bmp_read_header(&reader->input, &source->header, error))
        return false;
    const hp_bmp_header *header = &source->header;
    hp_bmp_pixels *pixels = &source->pixels;
    hp_bmp_pixels_plan(pixels, header, &reader->options);
    reader->description.colour = header->colour;
    if (!hp_reader_set_image(reader, header->width, header->height, pixels->channels, pixels->type,
                             error) ||
        (header->profile_bytes && !read_profile(reader, header, error)))
        return false;
    reader->state = source;
    reader->read = read_rows;
    reader->description.max_level = pixels->max_level;
    reader->description.alpha = pixels->channels == 4;
    reader->description.metadata.resolution = header->resolution;
    if (pixels->indices)
        reader->description.palette = header->palette;
    source->raster =
        (hp_raster){header->start, hp_bmp_stride(header), header->bits, header->bottom_up, unpack};
    /* A pipe is held, if it may have to be read twice. */
    if (pixels->indices && !reader->options.indexed && !header->run_length &&
        hp_input_size(&reader->input, hp_raster_end(&source->raster, &reader->tensor.shape) + 4,
                      error) < 0)
        return false;
    if (header->run_length ? !(source->runs = hp_bmp_runs_open(reader, header, pixels, error))
                           : !hp_raster_open(reader, &source->raster, error))
        return false;
    return hp_palette_cover_indices(reader, header->bits, error);
}

const hp_codec hp_bmp_codec = {
    .name = "bmp",
    .title = "BMP",
    .extensions = {".bmp"},
    .signatures = {HP_SIGNATURE(0, "BM")},
    .probe = hp_bmp_probe,
    .image = true,
    .functions = {open_reader},
};
