#include "tests/unit/png_oracle.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "codecs/open.h"
#include "codecs/table.h"

enum { SIGNATURE_BYTES = 8, FRAME_BYTES = 12, MAX_PIXELS = 1 << 18 };

/* The length of the data of the chunk at `at`, or -1 if no whole chunk is there. */
static int64_t chunk_bytes(const uint8_t *file, int64_t bytes, int64_t at)
{
    int64_t room = bytes - at - FRAME_BYTES;
    return room >= 0 && png_get_uint_32(file + at) <= room ? (int64_t)png_get_uint_32(file + at)
                                                           : -1;
}

void oracle_repair_chunks(uint8_t *file, int64_t bytes)
{
    for (int64_t at = SIGNATURE_BYTES, size; (size = chunk_bytes(file, bytes, at)) >= 0;
         at += size + FRAME_BYTES)
        png_save_uint_32(file + at + 8 + size, crc32(0, file + at + 4, size + 4));
}

/* What zlib finds wrong with the pixel data, or NULL. */
static const char *zlib_fault(const uint8_t *file, int64_t bytes)
{
    z_stream stream = {0};
    int status = inflateInit(&stream);
    for (int64_t at = SIGNATURE_BYTES, size;
         (size = chunk_bytes(file, bytes, at)) >= 0 && memcmp(file + at + 4, "IEND", 4) != 0;
         at += size + FRAME_BYTES) {
        stream.next_in = (uint8_t *)file + at + 8;
        stream.avail_in = memcmp(file + at + 4, "IDAT", 4) == 0 ? size : 0;
        while (status == Z_OK && stream.avail_in) {
            uint8_t out[4096];
            stream.next_out = out;
            stream.avail_out = sizeof out;
            status = inflate(&stream, Z_NO_FLUSH);
        }
    }
    const char *fault = status == Z_DATA_ERROR ? stream.msg : NULL;
    inflateEnd(&stream);
    return fault;
}

/* ISA-L takes a Huffman code that leaves some patterns of bits unused, and zlib does not. Its
 * words for that are "invalid distances set" and the like. */
static bool is_incomplete_code(const char *fault)
{
    return fault && strstr(fault, "s set");
}

typedef struct {
    const uint8_t *next, *end;
    bool warned;
} libpng_state;

static void on_read(png_structp png, png_bytep to, size_t bytes)
{
    libpng_state *state = png_get_io_ptr(png);
    if (bytes > (size_t)(state->end - state->next))
        png_error(png, "cut");
    memcpy(to, state->next, bytes);
    state->next += bytes;
}

static void on_error(png_structp png, png_const_charp message)
{
    (void)message;
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)message;
    ((libpng_state *)png_get_error_ptr(png))->warned = true;
}

static void decode(png_structp png, png_infop info, libpng_state *state, bool indexed,
                   const hp_view *view)
{
    png_set_read_fn(png, state, on_read);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_compression_buffer_size(png, 64 << 10);
    png_read_info(png, info);
    state->warned = false;
    if (indexed && png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE)
        png_set_packing(png);
    else
        png_set_expand(png);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int64_t i = 0; i < passes * view->tensor.shape.h; i++)
        png_read_row(png, hp_view_row(view, 0, i % view->tensor.shape.h), NULL);
    png_read_end(png, NULL);
}

static bool read_with_libpng(libpng_state *state, bool indexed, const hp_view *view)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, state, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    volatile bool done = false;
    if (!setjmp(png_jmpbuf(png))) {
        decode(png, info, state, indexed, view);
        done = true;
    }
    png_destroy_read_struct(&png, &info, NULL);
    return done;
}

static bool read_in_bands(hp_reader *reader, const hp_view *view, test_random *random)
{
    hp_error error;
    bool crop = random_one_in(random, 2), ok = true;
    for (int axis = 0; crop && axis < HP_COUNT(reader->wanted); axis++) {
        hp_range *wanted = &reader->wanted[axis];
        wanted->first = random_int(random, 0, wanted->end - 1);
        wanted->end = random_int(random, wanted->first + 1, wanted->end);
    }
    for (hp_range rows = {0, 0}; ok && rows.end < view->tensor.shape.h; rows.first = rows.end) {
        rows.end = hp_min(rows.first + random_int(random, 1, 40), view->tensor.shape.h);
        ok = reader->read(reader, view, rows, &error);
    }
    return ok;
}

static bool same_where_wanted(const hp_reader *reader, const hp_view *a, const hp_view *b)
{
    hp_range columns = reader->wanted[HP_AXIS_W], rows = reader->wanted[HP_AXIS_H];
    int64_t pixel = reader->tensor.shape.c * hp_type_bytes(reader->tensor.type);
    bool same = true;
    for (int64_t y = rows.first; y < rows.end; y++)
        same &= memcmp(hp_view_row(a, 0, y) + columns.first * pixel,
                       hp_view_row(b, 0, y) + columns.first * pixel,
                       (columns.end - columns.first) * pixel) == 0;
    return same;
}

static oracle_verdict judge_rows(hp_reader *reader, const uint8_t *file, int64_t bytes,
                                 test_random *random)
{
    hp_view ours, theirs;
    hp_error error;
    if (!hp_view_alloc(&ours, &reader->tensor, reader->tensor.shape.h, reader->arena, &error) ||
        !hp_view_alloc(&theirs, &reader->tensor, reader->tensor.shape.h, reader->arena, &error))
        abort();
    libpng_state libpng = {file, file + bytes};
    bool libpng_read = read_with_libpng(&libpng, reader->options.indexed, &theirs);
    /* After the last row, libpng only warns of damage, or does not look. */
    const char *fault = zlib_fault(file, bytes);
    if (!read_in_bands(reader, &ours, random))
        return libpng_read && !libpng.warned && !fault ? ORACLE_DISAGREES : ORACLE_REFUSED;
    bool agrees = libpng_read && !fault && same_where_wanted(reader, &ours, &theirs);
    return agrees || is_incomplete_code(fault) ? ORACLE_READ : ORACLE_DISAGREES;
}

oracle_verdict oracle_judge(const uint8_t *file, int64_t bytes, test_random *random)
{
    hp_read_options options = {.max_pixels = MAX_PIXELS, .indexed = random_one_in(random, 2)};
    hp_reader reader;
    hp_arena arena = {0};
    hp_warnings warnings = {0};
    hp_error error;
    bool opened = hp_reader_open(&reader, (hp_source){.bytes = file, .size = bytes}, &options,
                                 &arena, &warnings, &error) &&
                  reader.format == &hp_png_codec;
    oracle_verdict verdict = opened ? judge_rows(&reader, file, bytes, random) : ORACLE_REFUSED;
    hp_reader_close(&reader);
    hp_arena_free(&arena);
    return verdict;
}
