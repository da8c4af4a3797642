/* Writes baseline JPEG. */
#include <math.h>
#include <string.h>

#include "codecs/captions.h"
#include "codecs/jpeg/jpeg_codec.h"
#include "codecs/jpeg/jpeg_coding.h"
#include "codecs/jpeg/jpeg_segments.h"
#include "codecs/metadata/exif.h"
#include "codecs/metadata/xmp.h"

enum { BUFFER_BYTES = 64 << 10, ROWS_AT_ONCE = 16 };

typedef struct {
    struct jpeg_compress_struct codec; /* first, so that the codec leads here */
    struct jpeg_destination_mgr manager;
    hp_jpeg_guard guard;
    hp_writer *writer;
    hp_metadata metadata;
    hp_bytes photoshop; /* its IPTC, as a resource */
    uint8_t *buffer;    /* apart, so that the pages which a small file leaves unused cost nothing */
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
    /* What whole numbers of 16 bits cannot state keeps its ratio, and loses its unit. */
    double low = fmin(resolution.x, resolution.y), high = fmax(resolution.x, resolution.y);
    double ratio = round(high) / fmax(round(low), 1);
    bool fits = high <= UINT16_MAX && fabs(ratio * low / high - 1) < 0.01;
    double scale = fits ? 1 : UINT16_MAX / high;
    codec->density_unit = resolution.in_inches && fits;
    codec->X_density = (UINT16)fmax(round(resolution.x * scale), 1);
    codec->Y_density = (UINT16)fmax(round(resolution.y * scale), 1);
}

/* Writes `data` in as many segments as it takes, each of which starts with `prefix`. */
static void write_segments(j_compress_ptr codec, int marker, const char *prefix,
                           int64_t prefix_bytes, hp_bytes data)
{
    for (int64_t done = 0; done < data.size;) {
        int64_t end = hp_min(done + HP_JPEG_MAX_SEGMENT_BYTES - prefix_bytes, data.size);
        jpeg_write_m_header(codec, marker, (unsigned)(prefix_bytes + end - done));
        for (int64_t i = 0; i < prefix_bytes; i++)
            jpeg_write_m_byte(codec, prefix[i]);
        while (done < end)
            jpeg_write_m_byte(codec, data.data[done++]);
    }
}

static void write_metadata(jpeg_sink *sink)
{
    j_compress_ptr codec = &sink->codec;
    const hp_metadata *metadata = &sink->metadata;
    hp_bytes profile = sink->writer->description.colour.profile, comments = metadata->text;
    write_segments(codec, HP_JPEG_EXIF_MARKER, HP_EXIF_PREFIX, sizeof HP_EXIF_PREFIX,
                   metadata->exif);
    write_segments(codec, HP_JPEG_EXIF_MARKER, HP_XMP_PREFIX, sizeof HP_XMP_PREFIX, metadata->xmp);
    if (profile.data)
        jpeg_write_icc_profile(codec, profile.data, (unsigned)profile.size);
    write_segments(codec, HP_JPEG_PHOTOSHOP_MARKER, HP_JPEG_PHOTOSHOP_PREFIX,
                   sizeof HP_JPEG_PHOTOSHOP_PREFIX, sink->photoshop);
    for (const char *keyword, *text; hp_comment_next(&comments, &keyword, &text);) {
        char prefix[128] = "";
        if (strcmp(keyword, HP_COMMENT_KEYWORD) != 0)
            snprintf(prefix, sizeof prefix, "%s: ", keyword);
        write_segments(codec, JPEG_COM, prefix, (int64_t)strlen(prefix),
                       (hp_bytes){(const uint8_t *)text, (int64_t)strlen(text)});
    }
}

/* Readers take EXIF and XMP from one segment each. */
static bool check_size(const char *what, int64_t bytes, hp_error *error)
{
    return bytes <= HP_JPEG_MAX_SEGMENT_BYTES ||
           hp_fail(error,
                   "its %s is too large for a JPEG, which holds 64 KiB; write a PNG, or leave out "
                   "--keep-metadata and write to another file",
                   what);
}

static bool prepare_metadata(jpeg_sink *sink, hp_writer *writer, hp_error *error)
{
    hp_metadata *metadata = &sink->metadata;
    return hp_writer_metadata(writer, metadata, error) &&
           check_size("EXIF", (int64_t)sizeof HP_EXIF_PREFIX + metadata->exif.size, error) &&
           check_size("XMP", (int64_t)sizeof HP_XMP_PREFIX + metadata->xmp.size, error) &&
           hp_photoshop_wrap_iptc(metadata->iptc, &sink->photoshop, writer->arena, error);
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
    hp_jpeg_set_coding(codec, writer);
    set_resolution(codec, sink->metadata.resolution);
    jpeg_start_compress(codec, TRUE);
    write_metadata(sink);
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
    if (!sink || !sink->buffer || !prepare_metadata(sink, writer, error))
        return false;
    sink->writer = writer;
    sink->codec.err = hp_jpeg_guard_init(&sink->guard);
    writer->state = sink;
    writer->write = write_guarded;
    writer->release = release;
    writer->least_rows = ROWS_AT_ONCE;
    return write_guarded(writer, NULL, (hp_range){0, 0}, error);
}
