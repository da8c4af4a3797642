/* Writes PNG. Strips of a fixed height are filtered and deflated on their own, on any thread, and
 * join into one zlib stream; libpng writes the chunks. So the threads do not change the file. */
#include <isa-l/igzip_lib.h>
#include <png.h>
#include <string.h>
#include <zlib.h>

#include "codecs/deflate.h"
#include "codecs/png/png_codec.h"
#include "codecs/png/png_filter.h"
#include "codecs/png/png_write_metadata.h"
#include "codecs/samples.h"

/* A strip cannot refer back to the one before, which costs the smaller files more. */
enum { FAST_STRIP_BYTES = 256 << 10, SMALL_STRIP_BYTES = 1 << 20, SMALL_LEVEL = 6 };

typedef struct {
    hp_writer *writer;
    png_structp png;
    png_infop info;
    hp_error *error; /* that of the call under way */
    uint32_t adler;  /* of the strips so far */
    hp_png_output_chunks chunks;
} png_sink;

typedef struct {
    int64_t raw_bytes, bytes;
    uint32_t adler;
    uint8_t data[];
} strip_packet;

typedef struct {
    hp_deflater deflater;
    uint8_t rows[]; /* a row of zeros, then the filtered strip */
} strip_scratch;

/* Gray may have fewer than 8. */
static int bits_of(const hp_writer *writer)
{
    int top = writer->tensor.shape.c == 1 ? writer->description.max_level : 0;
    return top ? hp_level_bits(top) : 8 * hp_type_bytes(writer->tensor.type);
}

static int64_t packet_room(const hp_writer *writer)
{
    return writer->packet_bytes - (int64_t)sizeof(strip_packet);
}

static bool deflate_fast(const hp_writer *writer, strip_scratch *scratch, uint8_t *raw, bool last,
                         strip_packet *packet)
{
    packet->bytes = hp_deflate(&scratch->deflater, raw, packet->raw_bytes, last, packet->data,
                               packet_room(writer));
    return packet->bytes > 0;
}

static bool deflate_small(const hp_writer *writer, uint8_t *raw, bool last, strip_packet *packet)
{
    z_stream stream = {.next_in = raw,
                       .avail_in = (uInt)packet->raw_bytes,
                       .next_out = packet->data,
                       .avail_out = (uInt)packet_room(writer)};
    int strategy = writer->description.palette.entries ? Z_DEFAULT_STRATEGY : Z_FILTERED;
    if (deflateInit2(&stream, SMALL_LEVEL, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, strategy) != Z_OK)
        return false;
    bool done = deflate(&stream, last ? Z_FINISH : Z_SYNC_FLUSH) == (last ? Z_STREAM_END : Z_OK);
    packet->bytes = (int64_t)stream.total_out;
    deflateEnd(&stream);
    return done;
}

static bool pack(const hp_writer *writer, const hp_view *view, hp_range rows, void *scratch_memory,
                 void *packet_memory, hp_error *error)
{
    strip_scratch *scratch = scratch_memory;
    strip_packet *packet = packet_memory;
    const hp_tensor *tensor = &writer->tensor;
    int bits = bits_of(writer);
    hp_png_row row = {.bytes = hp_div_up(tensor->shape.w * tensor->shape.c * bits, 8),
                      .pixel_bytes = tensor->shape.c * hp_type_bytes(tensor->type)};
    uint8_t *raw = scratch->rows + row.bytes, *to = raw;
    for (int64_t y = rows.first; y < rows.end; y++, to += row.bytes + 1) {
        row.row = hp_view_row(view, 0, y);
        row.above = y ? hp_view_row(view, 0, y - 1) : memset(scratch->rows, 0, row.bytes);
        if (bits < 8) {
            *to = HP_PNG_NONE;
            hp_pack_levels(to + 1, row.row, HP_U8, tensor->shape.w, (1 << bits) - 1, bits);
            continue;
        }
        if (writer->description.palette.entries) /* neighbouring indices are not near in value */
            hp_png_filter_row(HP_PNG_NONE, &row, to);
        else if (writer->options.small)
            hp_png_filter_best(&row, to);
        else
            hp_png_filter_row(HP_PNG_PAETH, &row, to);
        if (tensor->type == HP_U16) /* filters work on each byte alone, so this can come last */
            hp_reverse_bytes(to + 1, 2, row.bytes / 2);
    }
    packet->raw_bytes = to - raw;
    packet->adler = isal_adler32(1, raw, packet->raw_bytes);
    bool last = rows.end == tensor->shape.h;
    bool done = writer->options.small ? deflate_small(writer, raw, last, packet)
                                      : deflate_fast(writer, scratch, raw, last, packet);
    return done || hp_fail_memory(error, "out of memory compressing the PNG");
}

static void on_error(png_structp png, png_const_charp message)
{
    png_sink *sink = png_get_error_ptr(png);
    hp_error_set(sink->error, sink->writer->output->name, "cannot write it: %s", message);
    png_longjmp(png, 1);
}

/* libpng would print it. It has nothing to warn of in the few chunks that it checks here. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void on_write(png_structp png, png_bytep data, size_t bytes)
{
    png_sink *sink = png_get_io_ptr(png);
    if (!hp_output_write(sink->writer->output, data, (int64_t)bytes, sink->error))
        png_longjmp(png, 1);
}

static void write_header(png_sink *sink)
{
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    const hp_writer *writer = sink->writer;
    const hp_palette *palette = &writer->description.palette;
    hp_shape shape = writer->tensor.shape;
    png_structp png = sink->png;
    png_set_write_fn(png, sink, on_write, NULL);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, sink->info, (png_uint_32)shape.w, (png_uint_32)shape.h, bits_of(writer),
                 palette->entries ? PNG_COLOR_TYPE_PALETTE : colour_types[shape.c - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (palette->entries)
        png_set_PLTE(png, sink->info, (png_const_colorp)palette->rgb, palette->entries);
    if (palette->alpha_entries)
        png_set_tRNS(png, sink->info, palette->alpha, palette->alpha_entries, NULL);
    png_write_info_before_PLTE(png, sink->info);
    hp_png_write_metadata(png, &sink->chunks);
    png_write_info(png, sink->info);
}

static void write_strips(png_sink *sink, const hp_view *packets, hp_range strips)
{
    static const png_byte zlib_header[] = {0x78, 0x01};
    for (int64_t strip = strips.first; strip < strips.end; strip++) {
        const strip_packet *packet = (const void *)hp_view_row(packets, 0, strip);
        bool last = strip == packets->tensor.shape.h - 1;
        png_byte checksum[4];
        sink->adler = (uint32_t)adler32_combine(sink->adler, packet->adler, packet->raw_bytes);
        png_save_uint_32(checksum, sink->adler);
        size_t head = strip == 0 ? sizeof zlib_header : 0, tail = last ? sizeof checksum : 0;
        png_write_chunk_start(sink->png, (png_const_bytep) "IDAT",
                              (png_uint_32)(head + packet->bytes + tail));
        png_write_chunk_data(sink->png, zlib_header, head);
        png_write_chunk_data(sink->png, packet->data, packet->bytes);
        png_write_chunk_data(sink->png, checksum, tail);
        png_write_chunk_end(sink->png);
        if (last)
            png_write_chunk(sink->png, (png_const_bytep) "IEND", NULL, 0);
    }
}

static bool write_guarded(hp_writer *writer, const hp_view *view, hp_range rows, hp_error *error)
{
    png_sink *sink = writer->state;
    sink->error = error;
    if (setjmp(png_jmpbuf(sink->png)))
        return false;
    if (view)
        write_strips(sink, view, rows);
    else
        write_header(sink);
    return true;
}

static void release(hp_writer *writer)
{
    png_sink *sink = writer->state;
    png_destroy_write_struct(&sink->png, &sink->info);
}

bool hp_png_open_writer(hp_writer *writer, hp_error *error)
{
    png_sink *sink = hp_arena_alloc(writer->arena, 1, sizeof *sink, error);
    if (!sink)
        return false;
    *sink = (png_sink){.writer = writer, .error = error, .adler = 1};
    writer->state = sink;
    writer->pack = pack;
    writer->write = write_guarded;
    writer->release = release;

    int64_t row_bytes = hp_tensor_row_bytes(&writer->tensor) + 1;
    int64_t strip_bytes = writer->options.small ? SMALL_STRIP_BYTES : FAST_STRIP_BYTES;
    writer->least_rows = hp_clamp(strip_bytes / row_bytes, 1, writer->tensor.shape.h);
    int64_t raw_bytes = writer->least_rows * row_bytes;
    writer->scratch_bytes = (int64_t)sizeof(strip_scratch) + row_bytes + raw_bytes;
    writer->packet_bytes = raw_bytes + raw_bytes / 64 + 1024; /* noise goes in stored blocks */

    if (!hp_png_prepare_metadata(&sink->chunks, writer, error))
        return false;
    sink->png = png_create_write_struct(PNG_LIBPNG_VER_STRING, sink, on_error, on_warning);
    sink->info = png_create_info_struct(sink->png);
    if (!sink->info)
        return hp_fail_memory(error, "out of memory encoding the PNG");
    return write_guarded(writer, NULL, (hp_range){0, 0}, error);
}
