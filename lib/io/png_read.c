/* Reads PNG through libpng's full API: the simplified one would apply gamma. */
#include <png.h>
#include <string.h>

#include "io/codecs.h"
#include "io/png_chunks.h"

enum { BUFFER_BYTES = 64 << 10 };

typedef struct {
    hp_reader *reader;
    png_structp png;
    png_infop info;
    hp_error *error; /* that of the call under way */
    int passes;
    uint8_t *whole; /* an interlaced image, whose rows are complete only at the end */
    int64_t offset, used, filled;
    uint8_t buffer[BUFFER_BYTES];
} png_source;

static void on_error(png_structp png, png_const_charp message)
{
    png_source *source = png_get_error_ptr(png);
    if (strstr(message, "memory"))
        hp_error_set(source->error, NULL, "out of memory decoding it");
    else
        hp_error_set(source->error, NULL, "the PNG is corrupt (%s); copy or export it again",
                     message);
    png_longjmp(png, 1);
}

/* libpng only warns of some faults that change the picture, and of many that do not. */
static void on_warning(png_structp png, png_const_charp message)
{
    png_source *source = png_get_error_ptr(png);
    if (strstr(message, "iCCP") && (strstr(message, "limits") || strstr(message, "too large"))) {
        (void)hp_profile_too_large(source->error);
        png_longjmp(png, 1);
    }
    if (strstr(message, "data check") || strstr(message, "tRNS: CRC") || strstr(message, "memory"))
        on_error(png, message);
    if (strstr(message, "CRC"))
        hp_warn(source->reader->warnings, "a damaged chunk is ignored (%s)", message);
}

static void on_read(png_structp png, png_bytep to, size_t bytes)
{
    png_source *source = png_get_io_ptr(png);
    while (bytes > 0) {
        if (source->used == source->filled) {
            source->offset += source->filled;
            source->used = 0;
            source->filled = hp_input_read(&source->reader->input, source->offset, source->buffer,
                                           BUFFER_BYTES, source->error);
            if (source->filled == 0)
                (void)hp_input_truncated(source->error);
            if (source->filled <= 0)
                png_longjmp(png, 1);
        }
        int64_t piece = hp_min((int64_t)bytes, source->filled - source->used);
        memcpy(to, source->buffer + source->used, piece);
        source->used += piece;
        to += piece;
        bytes -= piece;
    }
}

static void keep_palette(png_source *source)
{
    hp_palette *palette = &source->reader->palette;
    png_colorp colours = NULL;
    png_bytep alpha = NULL;
    png_get_PLTE(source->png, source->info, &colours, &palette->entries);
    for (int i = 0; i < palette->entries; i++)
        memcpy(palette->rgb[i], &colours[i], 3);
    if (png_get_tRNS(source->png, source->info, &alpha, &palette->alpha_entries, NULL))
        memcpy(palette->alpha, alpha, palette->alpha_entries);
    png_set_packing(source->png);
}

static void keep_profile(png_source *source)
{
    png_charp name;
    png_bytep profile;
    png_uint_32 bytes;
    int compression;
    if (png_get_iCCP(source->png, source->info, &name, &compression, &profile, &bytes)) {
        source->reader->colour.profile = profile;
        source->reader->colour.profile_bytes = bytes;
    }
}

static bool read_header(png_source *source, hp_error *error)
{
    static const png_byte profile_chunk[] = "iCCP";
    hp_reader *reader = source->reader;
    png_structp png = source->png;
    png_infop info = source->info;
    png_set_read_fn(png, source, on_read);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours have better messages */
    png_set_chunk_malloc_max(png, HP_MAX_PROFILE_BYTES);
    /* All that the pixels do not need is skipped. A bad gAMA would make libpng drop the profile. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, profile_chunk, 1);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_set_compression_buffer_size(png, BUFFER_BYTES);
    png_read_info(png, info);
    keep_profile(source);

    int64_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    hp_type type = png_get_bit_depth(png, info) == 16 ? HP_U16 : HP_U8;
    if (!hp_reader_set_image(reader, width, height, 1, type, error) ||
        !hp_png_skim_chunks(reader, height * (int64_t)png_get_rowbytes(png, info), error))
        return false;

    if (reader->options.indexed && png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE)
        keep_palette(source);
    else
        png_set_expand(png);
    png_set_swap(png);
    source->passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    int channels = png_get_channels(png, info);
    reader->alpha = channels % 2 == 0;
    if (source->passes > 1)
        reader->held_bytes = hp_mul((int64_t)png_get_rowbytes(png, info), height);
    return hp_reader_set_image(reader, width, height, channels, type, error);
}

static bool read_rows(png_source *source, const hp_view *view, hp_range rows, hp_error *error)
{
    hp_reader *reader = source->reader;
    int64_t height = reader->tensor.shape.h, row_bytes = hp_tensor_row_bytes(&reader->tensor);
    if (source->passes > 1 && !source->whole) {
        source->whole = hp_arena_alloc(reader->arena, height, row_bytes, error);
        if (!source->whole)
            return false;
        for (int64_t i = 0; i < source->passes * height; i++)
            png_read_row(source->png, source->whole + i % height * row_bytes, NULL);
    }
    for (int64_t y = rows.first; y < rows.end; y++) {
        if (source->whole)
            memcpy(hp_view_row(view, 0, y), source->whole + y * row_bytes, row_bytes);
        else
            png_read_row(source->png, hp_view_row(view, 0, y), NULL);
    }
    if (rows.end == height)
        png_read_end(source->png, NULL);
    return true;
}

static bool read_guarded(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    png_source *source = reader->state;
    source->error = error;
    if (setjmp(png_jmpbuf(source->png)))
        return false;
    return view ? read_rows(source, view, rows, error) : read_header(source, error);
}

static void release(hp_reader *reader)
{
    png_source *source = reader->state;
    png_destroy_read_struct(&source->png, &source->info, NULL);
}

bool hp_png_open_reader(hp_reader *reader, hp_error *error)
{
    png_source *source = hp_arena_zeroed(reader->arena, 1, sizeof *source, error);
    if (!source)
        return false;
    source->reader = reader;
    source->error = error;
    reader->state = source;
    reader->read = read_guarded;
    reader->release = release;
    source->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, source, on_error, on_warning);
    source->info = png_create_info_struct(source->png);
    if (!source->info)
        return hp_fail(error, "out of memory decoding it");
    return read_guarded(reader, NULL, (hp_range){0, 0}, error);
}
