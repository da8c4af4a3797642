/* Middlebury's .flo, for optical flow. */
#include <inttypes.h>

#include "codecs/array/array_read.h"
#include "codecs/table.h"

static bool open_reader(hp_reader *reader, hp_error *error)
{
    if (!reader->options.flow)
        return hp_fail(error, "the file is optical flow (.flo); pass it to warp-grid --flow");
    int32_t words[3]; /* the magic number, width and height */
    if (!hp_input_read_all(&reader->input, 0, words, sizeof words, error))
        return false;
    if (words[1] < 1 || words[2] < 1)
        return hp_fail(error, "its .flo header is corrupt: the size is %" PRId32 "x%" PRId32,
                       words[1], words[2]);
    hp_npy_header header = {.type = HP_F32, .dims = {3, {words[2], words[1], 2}}};
    return hp_array_open_samples(reader, &header, sizeof words, error);
}

const hp_codec hp_flo_codec = {
    .name = "flo",
    .title = ".flo",
    .extensions = {".flo"},
    .signatures = {HP_SIGNATURE(0, "PIEH")},
    .written_as = &hp_npy_codec,
    .functions = {open_reader},
};
