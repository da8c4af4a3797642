#include "codecs/reader.h"

#include <stdio.h>

#include "codecs/codecs.h"

bool hp_reader_set_image(hp_reader *reader, int64_t width, int64_t height, int channels,
                         hp_type type, hp_error *error)
{
    reader->tensor = (hp_tensor){{1, channels, 1, height, width}, type, channels > 1};
    reader->ordered = true;
    snprintf(reader->stored_type, sizeof reader->stored_type, "%s", hp_type_name(type));
    return hp_shape_check(&reader->tensor.shape, reader->options.max_pixels, "input", error);
}

bool hp_reader_accept_cut(hp_reader *reader, const char *cause, hp_error *error)
{
    if (!reader->options.allow_truncated)
        return hp_fail(
            error, "%s; copy or download it again, or add --allow-truncated to read what is there",
            cause);
    hp_warn(reader->warnings, HP_TRUNCATED "; any pixels that are missing are filled in");
    return true;
}

void hp_reader_warn_of_more_pictures(hp_reader *reader)
{
    hp_warn(reader->warnings,
            "another picture follows the first, and is not read; give each a file of its own");
}

static bool open_format(hp_reader *reader, hp_error *error)
{
    switch (reader->format) {
    case HP_FORMAT_PNG:
        return hp_png_open_reader(reader, error);
    case HP_FORMAT_JPEG:
        return hp_jpeg_open_reader(reader, error);
    case HP_FORMAT_NPY:
        return hp_npy_open_reader(reader, error);
    default:
        if (!reader->options.flow)
            return hp_fail(error, "the file is optical flow (.flo); pass it to warp-grid --flow");
        return hp_flo_open_reader(reader, error);
    }
}

bool hp_reader_open(hp_reader *reader, hp_source source, const hp_read_options *options,
                    hp_arena *arena, hp_warnings *warnings, hp_error *error)
{
    *reader = (hp_reader){.options = *options,
                          .arena = arena,
                          .warnings = warnings,
                          .orientation = 1,
                          .least_rows = 1,
                          .reduction = 1,
                          .input.fd = -1};
    if (source.array ? !hp_array_open_reader(reader, source.array, error)
                     : !hp_input_open(&reader->input, source, error) ||
                           !hp_format_of_input(&reader->input, &reader->format, error) ||
                           !open_format(reader, error))
        return false;
    reader->wanted[HP_AXIS_W] = (hp_range){0, reader->tensor.shape.w};
    reader->wanted[HP_AXIS_H] = (hp_range){0, reader->tensor.shape.h};
    if (!hp_format_is_image(reader->format))
        return true;
    if (!hp_colour_open(reader, error))
        return false;
    reader->dims = hp_dims_from_shape(hp_reader_result(reader)->shape, 3, false);
    return true;
}

int hp_reader_reduce(hp_reader *reader, int64_t most)
{
    if (reader->format != HP_FORMAT_JPEG)
        return 1;
    reader->reduction = hp_jpeg_choose_reduction(reader, most);
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++) {
        int64_t *side = hp_shape_axis(&reader->tensor.shape, axis);
        *side = hp_div_up(*side, reader->reduction);
        *hp_shape_axis(&reader->recoloured.shape, axis) = reader->wanted[axis].end = *side;
    }
    return reader->reduction;
}

void hp_reader_report(const hp_reader *reader, hp_warnings *warnings)
{
    if (reader->report)
        reader->report(reader, warnings);
}

void hp_reader_close(hp_reader *reader)
{
    if (reader->release)
        reader->release(reader);
    reader->release = NULL;
    hp_colour_close(reader);
    hp_input_close(&reader->input);
}
