#include "codecs/array/array_read.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "codecs/array/spans.h"
#include "codecs/samples.h"

enum { DECODE_SAMPLES = 8192, PIPE_TRUST_BYTES = 8 << 20 };

#define IF_CUT "copy or save it again, or add --allow-truncated to read what is there"

typedef struct {
    hp_reader *reader;
    hp_npy_header header;
    int64_t start, end; /* of the samples in the file */
    /* Set if the samples are in memory. A file in Fortran order is loaded whole, since each of its
     * rows is spread all over it. */
    hp_strided whole;
    _Atomic int64_t lost; /* samples, as hp_decode_opaque counts them */
    atomic_bool cut;
} array_source;

/* Reads `count` samples as they lie in the file. Where a cut is allowed, those missing are 0. */
static bool read_stored(array_source *source, int64_t first, uint8_t *to, int64_t count,
                        hp_error *error)
{
    hp_reader *reader = source->reader;
    int64_t bytes = hp_type_bytes(source->header.type);
    int64_t got =
        hp_input_read(&reader->input, source->start + first * bytes, to, count * bytes, error);
    if (got < 0 || got == count * bytes)
        return got >= 0;
    if (!reader->options.allow_truncated)
        return hp_fail(error, "the file is truncated; " IF_CUT);
    source->cut = true;
    memset(to + got / bytes * bytes, 0, (count - got / bytes) * bytes);
    return true;
}

/* The same in C order and in this machine's byte order. */
static bool fetch(array_source *source, int64_t first, void *to, int64_t count, hp_error *error)
{
    if (source->whole.data)
        hp_strided_read(&source->whole, first, to, count);
    else if (!read_stored(source, first, to, count, error))
        return false;
    if (source->header.big_endian)
        hp_reverse_bytes(to, hp_type_bytes(source->header.type), count);
    return true;
}

static bool read_span(void *context, int64_t first, void *samples, int64_t count, hp_error *error)
{
    array_source *source = context;
    const hp_reader *reader = source->reader;
    if (reader->tensor.type == source->header.type)
        return fetch(source, first, samples, count, error);
    for (int64_t done = 0; done < count; done += DECODE_SAMPLES) {
        uint64_t stored[DECODE_SAMPLES];
        int64_t part = hp_min(count - done, DECODE_SAMPLES);
        if (!fetch(source, first + done, stored, part, error))
            return false;
        source->lost += hp_decode_opaque(source->header.type, stored, (float *)samples + done, part,
                                         reader->options.narrowing);
    }
    return true;
}

static void warn_of_more_data(hp_reader *reader)
{
    reader->extras = "the data that follows its array";
    reader->unread_pictures = true;
    hp_warn(reader->warnings,
            "more data follows its array, and is ignored; --frames reads arrays in a row");
}

static bool read_rows(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    array_source *source = reader->state;
    hp_span_mover mover = {read_span, source, true, hp_dims_count(&reader->dims)};
    if (!hp_spans_move(&mover, view, rows, error))
        return false;
    if (!reader->ordered || rows.end < hp_tensor_rows(&reader->tensor) || source->header.followed)
        return true;
    uint8_t extra;
    int64_t got = hp_input_read(&reader->input, source->end, &extra, 1, error);
    if (got > 0)
        warn_of_more_data(reader);
    return got >= 0;
}

static void report(const hp_reader *reader, hp_warnings *warnings)
{
    const array_source *source = reader->state;
    if (source->cut)
        hp_warn(warnings, "the file is truncated; the samples that are missing are 0");
    hp_warn_of_lost_samples(source->header.type, source->lost, warnings);
}

static bool set_shape(hp_reader *reader, hp_error *error)
{
    const hp_read_options *options = &reader->options;
    const hp_dims *dims = &reader->dims;
    hp_shape *shape = &reader->tensor.shape;
    reader->flat = options->flat;
    if (reader->flat) {
        *shape = hp_shape_flat(hp_dims_count(dims));
        return true;
    }
    if (dims->rank < 2 || dims->rank > 5)
        return hp_fail(error,
                       "its shape %s is no image; reshape it to (H, W), (C, H, W), (N, C, H, W) or "
                       "(N, C, D, H, W)",
                       hp_dims_text(dims).text);
    if (hp_dims_count(dims) == 0)
        return hp_fail(error, "it is empty: its shape is %s", hp_dims_text(dims).text);
    reader->channels_last = options->layout == HP_LAYOUT_HWC;
    *shape = hp_shape_from_dims(dims, reader->channels_last);
    reader->tensor.interleaved = reader->channels_last && shape->c > 1;
    if (options->layout == HP_LAYOUT_UNSTATED && dims->rank < 5 && shape->w <= 4 && shape->c > 4)
        return hp_fail(error,
                       "its shape %s looks channels-last; say --input-layout hwc if it is, or "
                       "--input-layout chw if not",
                       hp_dims_text(dims).text);
    return options->unlimited || hp_shape_check(shape, options->max_pixels, "input", error);
}

bool hp_reader_unflatten(hp_reader *reader, hp_error *error)
{
    if (!reader->flat)
        return true;
    reader->options.flat = false;
    if (!set_shape(reader, error))
        return false;
    reader->least_rows = hp_spans_least_rows(&reader->tensor, reader->ordered);
    return true;
}

/* Drops bytes of a pipe that streams, up to `end` or its own end. */
static bool pass_over(hp_input *input, int64_t at, int64_t end, hp_error *error)
{
    uint8_t piece[16 << 10];
    int64_t got = 1;
    for (; at < end && got > 0; at += got)
        got = hp_input_read(input, at, piece, hp_min(end - at, sizeof piece), error);
    return got >= 0;
}

/* A pipe has no size to check the header against. Once much has come, the rest is taken on trust
 * and read in order. */
static bool check_size(array_source *source, hp_error *error)
{
    hp_reader *reader = source->reader;
    bool may_stream = !reader->input.regular && !source->header.fortran_order;
    int64_t enough = hp_min(source->end + 1, may_stream ? PIPE_TRUST_BYTES : INT64_MAX);
    int64_t size = hp_input_size(&reader->input, enough, error);
    if (size < 0)
        return false;
    if (size > source->end) {
        if (!source->header.followed)
            warn_of_more_data(reader);
    } else if (size == enough) {
        hp_input_stream(&reader->input);
        reader->ordered = true;
        if (!pass_over(&reader->input, size, source->start, error))
            return false;
    } else if (size < source->end && !reader->options.allow_truncated) {
        return hp_fail(error,
                       "the file is truncated: shape %s takes %" PRId64
                       " bytes, but it has %" PRId64 "; " IF_CUT,
                       hp_dims_text(&reader->dims).text, source->end - source->start,
                       hp_max(size - source->start, 0));
    }
    /* No size has confirmed the shape that a cut file claims, so it needs a limit. */
    return size >= source->end || hp_samples_check(hp_dims_count(&reader->dims), "input", error);
}

/* Fills in the reader, apart from where its samples come from. NULL on failure. */
static array_source *start_reading(hp_reader *reader, const hp_npy_header *header, hp_error *error)
{
    hp_type type = header->type;
    reader->description.stored_type = type;
    reader->dims = header->dims;
    reader->tensor.type = hp_reader_delivered_type(reader, type);
    if (!set_shape(reader, error))
        return NULL;
    array_source *source = hp_arena_alloc(reader->arena, 1, sizeof *source, error);
    if (!source)
        return NULL;
    *source = (array_source){reader, *header};
    reader->state = source;
    reader->read = read_rows;
    reader->report = report;
    return source;
}

bool hp_array_open_samples(hp_reader *reader, const hp_npy_header *header, int64_t start,
                           hp_error *error)
{
    array_source *source = start_reading(reader, header, error);
    if (!source)
        return false;
    int64_t count = hp_dims_count(&header->dims),
            bytes = hp_mul(count, hp_type_bytes(header->type));
    source->start = start;
    source->end = start + bytes;
    if (!check_size(source, error))
        return false;
    reader->least_rows = hp_spans_least_rows(&reader->tensor, reader->ordered);
    if (!header->fortran_order || header->dims.rank < 2)
        return true;
    hp_strided *whole = &source->whole;
    *whole =
        (hp_strided){hp_arena_alloc(reader->arena, bytes, 1, error), header->type, header->dims};
    hp_strided_pack(whole, true);
    return whole->data && read_stored(source, 0, whole->data, count, error);
}

/* Whether an array whose shape has the channels first holds them pixel by pixel, as a permuted view
 * of an H,W,C picture does. */
static bool lies_interleaved(const hp_reader *reader, const hp_strided *array)
{
    int rank = array->dims.rank;
    if (reader->channels_last || rank < 3 || rank > 5 || hp_dims_count(&array->dims) == 0)
        return false;
    hp_shape shape = hp_shape_from_dims(&array->dims, false);
    int64_t bytes = hp_type_bytes(array->type);
    /* An array that is read flat has no limits, so it must not be one that set_shape refuses. */
    if (reader->flat && (shape.c > 4 || !hp_shape_check(&shape, INT64_MAX, "", &(hp_error){0})))
        return false;
    return shape.c > 1 && array->stride[rank > 3] == bytes &&
           array->stride[rank - 1] == shape.c * bytes;
}

static void move_channels_last(hp_strided *array)
{
    int last = array->dims.rank - 1, first = last > 2;
    int64_t size = array->dims.size[first], stride = array->stride[first];
    for (int i = first; i < last; i++) {
        array->dims.size[i] = array->dims.size[i + 1];
        array->stride[i] = array->stride[i + 1];
    }
    array->dims.size[last] = size;
    array->stride[last] = stride;
}

/* A flat tensor whose last row reaches past the samples cannot be used where it lies. Rows of a
 * power of two often divide them evenly. */
static void fit_flat_rows(hp_reader *reader)
{
    enum { LEAST_WIDTH = 512 };
    hp_shape *shape = &reader->tensor.shape;
    int64_t count = hp_dims_count(&reader->dims), width = count & -count;
    if (reader->flat && count % shape->w && width >= LEAST_WIDTH)
        *shape = (hp_shape){1, 1, 1, count / width, width};
}

bool hp_array_open_memory(hp_reader *reader, const hp_strided *array, hp_error *error)
{
    array_source *source =
        start_reading(reader, &(hp_npy_header){.type = array->type, .dims = array->dims}, error);
    if (!source)
        return false;
    source->whole = *array;
    reader->array = &source->whole;
    fit_flat_rows(reader);
    if (!lies_interleaved(reader, array))
        return true;
    if (!hp_reader_unflatten(reader, error))
        return false;
    move_channels_last(&source->whole);
    reader->tensor.interleaved = true;
    reader->least_rows = hp_spans_least_rows(&reader->tensor, reader->ordered);
    return true;
}
