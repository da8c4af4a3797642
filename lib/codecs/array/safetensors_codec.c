/* safetensors: named tensors, of which one is read or written. */
#include "codecs/array/array_read.h"
#include "codecs/array/array_write.h"
#include "codecs/array/safetensors_header.h"
#include "codecs/table.h"

static bool open_reader(hp_reader *reader, hp_error *error)
{
    hp_npy_header tensor = {0};
    int64_t start;
    return hp_safetensors_find(reader, &tensor, &start, error) &&
           hp_array_open_samples(reader, &tensor, start, error);
}

static bool open_writer(hp_writer *writer, hp_error *error)
{
    if (!writer->description.native.data)
        return hp_array_open_writer(writer, error);
    hp_array_start_rows(writer);
    return hp_safetensors_rewrite_header(writer, error);
}

static bool is_whole(hp_input *file)
{
    int64_t size = hp_safetensors_size(file);
    return size >= 0 && file->size >= size;
}

const hp_codec hp_safetensors_codec = {
    .name = "safetensors",
    .title = "safetensors",
    .extensions = {".safetensors"},
    /* It has no signature, but the upper half of its header's length is 0, and JSON follows. */
    .signatures = {HP_SIGNATURE(4, "\0\0\0\0{")},
    .types = HP_ALL_TYPES,
    .write_header = hp_safetensors_write_header,
    .is_whole = is_whole,
    .functions = {open_reader, open_writer},
};
