#include "codecs/open.h"

#include "codecs/array/array_read.h"
#include "codecs/captions.h"
#include "codecs/colour/colour.h"
#include "codecs/decoded_frame.h"
#include "codecs/module.h"
#include "codecs/table.h"
#include "codecs/tar/tar.h"

/* NULL if they are in a module that cannot be loaded. */
static const hp_codec_functions *functions_of(const hp_codec *codec, hp_error *error)
{
    return codec->module ? hp_module_load(codec->module, codec->title, error) : &codec->functions;
}

/* For an input of no known format: replaces `error` if it is an archive. */
static void name_archive(hp_input *input, hp_error *error)
{
    hp_error unused;
    bool is_tar;
    if (hp_tar_recognize(input, false, &is_tar, &unused) && is_tar)
        hp_error_set(error, NULL,
                     "the file is a tar archive, but one image or array is needed here; unpack the "
                     "member that you want");
}

static bool open_source(hp_reader *reader, hp_source source, hp_error *error)
{
    if (source.frame)
        return hp_decoded_frame_open(reader, source.frame, error);
    if (source.array) {
        reader->format = &hp_npy_codec;
        return hp_array_open_memory(reader, source.array, error);
    }
    if (!hp_input_open(&reader->input, source, error))
        return false;
    reader->format = hp_codec_of_input(&reader->input, error);
    if (!reader->format) {
        name_archive(&reader->input, error);
        return false;
    }
    const hp_codec_functions *functions = functions_of(reader->format, error);
    return functions && functions->open_reader(reader, error);
}

bool hp_reader_open(hp_reader *reader, hp_source source, const hp_read_options *options,
                    hp_arena *arena, hp_warnings *warnings, hp_error *error)
{
    *reader = (hp_reader){.options = *options,
                          .arena = arena,
                          .warnings = warnings,
                          .description.orientation = 1,
                          .least_rows = 1,
                          .reduction = 1,
                          .input.fd = -1};
    if (!open_source(reader, source, error))
        return false;
    reader->wanted[HP_AXIS_W] = (hp_range){0, reader->tensor.shape.w};
    reader->wanted[HP_AXIS_H] = (hp_range){0, reader->tensor.shape.h};
    if (options->find_extras && !reader->extras)
        reader->extras = hp_metadata_extras(&reader->description.metadata);
    if (!reader->format->image || reader->flat)
        return true;
    if (!hp_colour_open(reader, error))
        return false;
    reader->dims =
        hp_dims_from_shape(hp_reader_result(reader)->shape, reader->volume ? 5 : 3, false);
    return true;
}

int hp_reader_reduce(hp_reader *reader, int64_t most)
{
    hp_error unused;
    const hp_codec_functions *functions = functions_of(reader->format, &unused);
    if (!functions || !functions->reduce)
        return 1;
    reader->reduction = functions->reduce(reader, most);
    for (hp_axis axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++) {
        int64_t *side = hp_shape_axis(&reader->tensor.shape, axis);
        *side = hp_div_up(*side, reader->reduction);
        *hp_shape_axis(&reader->recoloured.shape, axis) = reader->wanted[axis].end = *side;
    }
    return reader->reduction;
}

void hp_reader_close(hp_reader *reader)
{
    if (reader->release)
        reader->release(reader);
    reader->release = NULL;
    hp_colour_close(reader);
    hp_input_close(&reader->input);
}

bool hp_writer_open(hp_writer *writer, hp_error *error)
{
    if (writer->format->image && !hp_colour_restate(writer, error))
        return false;
    writer->least_rows = 1;
    const hp_codec_functions *functions = functions_of(writer->format, error);
    return functions && functions->open_writer(writer, error);
}

void hp_writer_close(hp_writer *writer)
{
    if (writer->release)
        writer->release(writer);
    writer->release = NULL;
}
