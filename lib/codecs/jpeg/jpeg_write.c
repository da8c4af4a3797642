/* Writes baseline JPEG. */
#include <math.h>

#include "codecs/jpeg/jpeg_codec.h"
#include "codecs/jpeg/jpeg_markers.h"
#include "codecs/metadata/exif.h"
#include "codecs/metadata/xmp.h"

enum { BUFFER_BYTES = 64 << 10, ROWS_AT_ONCE = 16, MAX_SEGMENT_BYTES = 65533 };

typedef struct {
    struct jpeg_compress_struct codec; /* first, so that the codec leads here */
    struct jpeg_destination_mgr manager;
    hp_jpeg_guard guard;
    hp_writer *writer;
    hp_metadata metadata;
    uint8_t *buffer; /* apart, so that the pages which a small file leaves unused cost nothing */
} jpeg_sink;

static void reset_buffer(j_compress_ptr codec)
{
    codec->dest->next_output_byte = ((jpeg_sink *)codec)->buffer;
    codec->dest->free_in_buffer = BUFFER_BYTES;
}

static void flush(jpeg_sink *sink, int64_t bytes)
{
    if (!hp_output_write(sink->writer->output, sink->buffer, bytes, sink->guard.error))
        longjmp(sink->guard.escape, 1);
    reset_buffer(&sink->codec);
}

static boolean flush_full(j_compress_ptr codec)
{
    flush((jpeg_sink *)codec, BUFFER_BYTES);
    return TRUE;
}

static void flush_rest(j_compress_ptr codec)
{
    flush((jpeg_sink *)codec, BUFFER_BYTES - (int64_t)codec->dest->free_in_buffer);
}

static void set_resolution(j_compress_ptr codec, hp_resolution resolution)
{
    if (resolution.x <= 0)
        return;
    /* What does not fit in 16 bits keeps its ratio, and loses its unit. */
    double scale = fmin(UINT16_MAX / fmax(resolution.x, resolution.y), 1);
    codec->density_unit = resolution.in_inches && scale == 1;
    codec->X_density = (UINT16)fmax(round(resolution.x * scale), 1);
    codec->Y_density = (UINT16)fmax(round(resolution.y * scale), 1);
}

/* Writes the segment of EXIF or XMP, if there is `data`. */
static void write_metadata(jpeg_sink *sink, const char *what, const char *prefix,
                           int64_t prefix_bytes, const uint8_t *data, int64_t bytes)
{
    if (!data)
        return;
    if (prefix_bytes + bytes > MAX_SEGMENT_BYTES) {
        hp_warn(sink->writer->warnings,
                "its %s is too large for a JPEG, and is left out; PNG would keep it", what);
        return;
    }
    jpeg_write_m_header(&sink->codec, HP_JPEG_EXIF_MARKER, (unsigned)(prefix_bytes + bytes));
    for (int64_t i = 0; i < prefix_bytes; i++)
        jpeg_write_m_byte(&sink->codec, prefix[i]);
    for (int64_t i = 0; i < bytes; i++)
        jpeg_write_m_byte(&sink->codec, data[i]);
}

static void write_header(jpeg_sink *sink)
{
    const hp_writer *writer = sink->writer;
    j_compress_ptr codec = &sink->codec;
    jpeg_create_compress(codec);
    sink->manager = (struct jpeg_destination_mgr){.init_destination = reset_buffer,
                                                  .empty_output_buffer = flush_full,
                                                  .term_destination = flush_rest};
    codec->dest = &sink->manager;
    codec->image_width = (JDIMENSION)writer->tensor.shape.w;
    codec->image_height = (JDIMENSION)writer->tensor.shape.h;
    codec->input_components = (int)writer->tensor.shape.c;
    codec->in_color_space = codec->input_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, writer->options.quality, TRUE);
    if (writer->options.full_chroma)
        codec->comp_info[0].h_samp_factor = codec->comp_info[0].v_samp_factor = 1;
    const hp_metadata *metadata = &sink->metadata;
    set_resolution(codec, metadata->resolution);
    jpeg_start_compress(codec, TRUE);
    write_metadata(sink, "EXIF", HP_EXIF_PREFIX, sizeof HP_EXIF_PREFIX, metadata->exif.data,
                   metadata->exif.size);
    write_metadata(sink, "XMP", HP_XMP_PREFIX, sizeof HP_XMP_PREFIX, metadata->xmp.data,
                   metadata->xmp.size);
    if (writer->description.colour.profile.data)
        jpeg_write_icc_profile(codec, writer->description.colour.profile.data,
                               (unsigned)writer->description.colour.profile.size);
}

static void write_rows(j_compress_ptr codec, const hp_view *view, hp_range rows)
{
    for (int64_t y = rows.first; y < rows.end; y++) {
        JSAMPROW row = hp_view_row(view, 0, y);
        jpeg_write_scanlines(codec, &row, 1);
    }
    if (rows.end == codec->image_height)
        jpeg_finish_compress(codec);
}

static bool write_guarded(hp_writer *writer, const hp_view *view, hp_range rows, hp_error *error)
{
    jpeg_sink *sink = writer->state;
    sink->guard.error = error;
    if (setjmp(sink->guard.escape))
        return false;
    if (view)
        write_rows(&sink->codec, view, rows);
    else
        write_header(sink);
    return true;
}

static void release(hp_writer *writer)
{
    jpeg_destroy_compress(writer->state);
}

bool hp_jpeg_open_writer(hp_writer *writer, hp_error *error)
{
    jpeg_sink *sink = hp_arena_zeroed(writer->arena, 1, sizeof *sink, error);
    if (sink)
        sink->buffer = hp_arena_alloc(writer->arena, BUFFER_BYTES, 1, error);
    if (!sink || !sink->buffer || !hp_writer_metadata(writer, &sink->metadata, error))
        return false;
    sink->writer = writer;
    sink->codec.err = hp_jpeg_guard_init(&sink->guard);
    writer->state = sink;
    writer->write = write_guarded;
    writer->release = release;
    writer->least_rows = ROWS_AT_ONCE;
    return write_guarded(writer, NULL, (hp_range){0, 0}, error);
}
