/* NumPy's .npy, and raw, which is the same without a header. */
#include <string.h>

#include "codecs/array/array_read.h"
#include "codecs/array/array_write.h"
#include "codecs/remnant.h"
#include "codecs/table.h"

enum { VERSION_AT = 6, LENGTH_AT = 8 };

/* Sets `start` to where the samples begin. */
static bool read_header(hp_input *input, hp_npy_header *header, int64_t *start, hp_error *error)
{
    uint8_t prefix[12];
    if (!hp_input_read_all(input, 0, prefix, sizeof prefix, error))
        return false;
    int version = prefix[VERSION_AT], length_bytes = version == 1 ? 2 : 4;
    if (version < 1 || version > 3)
        return hp_fail(error, "its .npy version %d is not read; save it as version 1, 2 or 3",
                       version);
    uint32_t length = 0;
    memcpy(&length, prefix + LENGTH_AT, length_bytes);
    if (length > HP_NPY_MAX_HEADER_BYTES)
        return hp_fail(error, "its .npy header is over the limit of %d bytes; save it again",
                       HP_NPY_MAX_HEADER_BYTES);
    char text[HP_NPY_MAX_HEADER_BYTES];
    int64_t at = LENGTH_AT + length_bytes;
    *start = at + length;
    return hp_input_read_all(input, at, text, length, error) &&
           hp_npy_parse_header(text, length, header, error);
}

static bool open_reader(hp_reader *reader, hp_error *error)
{
    hp_npy_header header = {0};
    int64_t start;
    return read_header(&reader->input, &header, &start, error) &&
           hp_array_open_samples(reader, &header, start, error);
}

static int64_t measure(hp_input *stream, int64_t limit, hp_error *error)
{
    (void)limit;
    hp_npy_header header = {0};
    int64_t start;
    if (!read_header(stream, &header, &start, error))
        return -1;
    return start + hp_mul(hp_dims_count(&header.dims), hp_type_bytes(header.type));
}

static bool is_whole(hp_input *file)
{
    uint8_t prefix[12];
    if (hp_remnant_read(file, 0, prefix, sizeof prefix) != sizeof prefix)
        return false;
    int length_bytes = prefix[VERSION_AT] == 1 ? 2 : 4;
    uint32_t length = 0;
    memcpy(&length, prefix + LENGTH_AT, length_bytes);
    int64_t start = LENGTH_AT + length_bytes + (int64_t)length;
    char text[HP_NPY_MAX_HEADER_BYTES];
    int64_t got =
        hp_remnant_read(file, LENGTH_AT + length_bytes, text, hp_min(length, sizeof text));
    if (file->size < start || got == 0 || memchr(text, 0, got))
        return false;
    /* A header that cannot be parsed is another program's. */
    hp_npy_header header = {0};
    hp_error unused;
    return !hp_npy_parse_header(text, got, &header, &unused) ||
           file->size - start >= hp_mul(hp_dims_count(&header.dims), hp_type_bytes(header.type));
}

static bool write_header(hp_output *output, hp_type type, const hp_dims *dims,
                         const hp_write_options *options, hp_error *error)
{
    (void)options;
    return hp_npy_write_header(output, type, dims, error);
}

const hp_codec hp_npy_codec = {
    .name = "npy",
    .title = ".npy",
    .extensions = {".npy"},
    .signatures = {HP_SIGNATURE(0, "\x93NUMPY")},
    .types = HP_ALL_TYPES & ~HP_BIT(HP_BF16),
    .write_header = write_header,
    .is_whole = is_whole,
    .measure = measure,
    .functions = {open_reader, hp_array_open_writer},
};

const hp_codec hp_raw_codec = {
    .name = "raw",
    .title = "raw",
    .extensions = {".bin", ".raw"},
    .types = HP_ALL_TYPES,
    .bare = true,
    .functions = {.open_writer = hp_array_open_writer},
};
