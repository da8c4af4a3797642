/* Reads PNG. libpng reads the header, and any rows that png_fast_rows.c does not. It is used
 * through its full API, since the simplified one would apply gamma. */
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codecs/colour/palette.h"
#include "codecs/png/png_chunks.h"
#include "codecs/png/png_codec.h"
#include "codecs/png/png_fast_rows.h"

enum { BUFFER_BYTES = 64 << 10, DEFLATE_MAX_RATIO = 1032 };

typedef struct {
    hp_reader *reader;
    png_structp png;
    png_infop info;
    hp_error *error; /* that of the call under way */
    hp_png_extent extent;
    bool no_memory;         /* an allocation of libpng's has failed */
    bool doubtful;          /* libpng has warned since the pixels began, or left some unread */
    bool ran_out;           /* of the bytes of a cut file, or of those that can be decoded */
    bool in_pixels;         /* the header is read */
    bool usual;             /* of a kind that the fast decoder takes */
    hp_png_fast_rows *fast; /* NULL while libpng decodes the rows */
    hp_palette expanded;    /* a palette whose colours are delivered in place of indices */
    int passes;
    uint8_t *whole; /* an interlaced image, whose rows are complete only at the end */
    int64_t offset, used, filled;
    uint8_t buffer[BUFFER_BYTES];
} png_source;

/* libpng's messages change between versions, so nothing here goes by their text. */
static png_voidp allocate(png_structp png, png_alloc_size_t bytes)
{
    png_source *source = png_get_mem_ptr(png);
    void *memory = malloc(bytes);
    source->no_memory |= !memory;
    return memory;
}

static void on_error(png_structp png, png_const_charp message)
{
    png_source *source = png_get_error_ptr(png);
    char cause[HP_MESSAGE_BYTES / 2];
    snprintf(cause, sizeof cause, "the PNG is corrupt (%s)", message);
    if (source->in_pixels && !source->no_memory)
        source->ran_out = hp_reader_accept_damage(source->reader, cause, source->error);
    else
        hp_error_set(source->error, NULL, "%s; copy or export it again", cause);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    png_source *source = png_get_error_ptr(png);
    source->doubtful = true;
    (void)message;
}

static void on_read(png_structp png, png_bytep to, size_t bytes)
{
    png_source *source = png_get_io_ptr(png);
    int64_t left = source->extent.end - source->offset - source->used - (int64_t)bytes;
    if (left < 0) {
        source->ran_out = source->extent.cut;
        (void)hp_input_truncated(source->error);
        png_longjmp(png, 1);
    }
    /* libpng decodes nothing of a read that fails, so its last must end where a cut file does. */
    png_set_compression_buffer_size(png, hp_clamp(left, 1, BUFFER_BYTES));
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

static void get_palette(png_source *source, hp_palette *palette)
{
    png_colorp colours = NULL;
    png_bytep alpha = NULL;
    png_get_PLTE(source->png, source->info, &colours, &palette->entries);
    for (int i = 0; i < palette->entries; i++)
        memcpy(palette->rgb[i], &colours[i], 3);
    if (png_get_tRNS(source->png, source->info, &alpha, &palette->alpha_entries, NULL))
        memcpy(palette->alpha, alpha, palette->alpha_entries);
}

static bool read_header(png_source *source, hp_error *error)
{
    hp_reader *reader = source->reader;
    png_structp png = source->png;
    png_infop info = source->info;
    if (!hp_png_skim_chunks(reader, &source->extent, error))
        return false;
    png_set_read_fn(png, source, on_read);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours have better messages */
    /* All that the pixels do not need is skipped, which takes no memory. Some versions hold even
     * those chunks to their limit, so there is none. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_chunk_malloc_max(png, 0);
    png_read_info(png, info);
    source->doubtful = false;
    if (reader->options.allow_truncated) /* the rows after a wrong checksum may still be right */
        png_set_crc_action(png, PNG_CRC_WARN_USE, PNG_CRC_NO_CHANGE);

    int64_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    int stored_depth = png_get_bit_depth(png, info), stored_channels = png_get_channels(png, info);
    hp_type type = stored_depth == 16 ? HP_U16 : HP_U8;
    if (!hp_reader_set_image(reader, width, height, 1, type, error))
        return false;
    bool too_little = hp_min(source->extent.compressed, source->extent.end) * DEFLATE_MAX_RATIO <
                      height * (int64_t)png_get_rowbytes(png, info);
    if (too_little && !source->extent.cut)
        return hp_fail(
            error,
            "the PNG is truncated or corrupt (it has too little data for its size); copy it again");
    if (too_little && !hp_reader_check_claim(reader, error))
        return false;

    bool has_palette = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
    bool indexed = has_palette && (reader->options.indexed || reader->options.keep_palette);
    if (has_palette)
        get_palette(source, indexed ? &reader->description.palette : &source->expanded);
    if (indexed)
        png_set_packing(png);
    else
        png_set_expand(png);
    png_set_swap(png);
    source->passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    int channels = png_get_channels(png, info);
    reader->description.alpha = channels % 2 == 0;
    reader->has_palette = has_palette;
    if (stored_depth < 8 && channels == 1 && !has_palette)
        reader->stretched_from = (1 << stored_depth) - 1;
    if (source->passes > 1)
        reader->held_bytes = hp_mul((int64_t)png_get_rowbytes(png, info), height);
    source->usual = source->extent.orderly && source->passes == 1 && stored_depth >= 8 &&
                    (has_palette || channels == stored_channels) &&
                    png_get_rowbytes(png, info) <= HP_PNG_MAX_FAST_ROW_BYTES;
    source->in_pixels = true;
    return hp_reader_set_image(reader, width, height, channels, type, error) &&
           hp_palette_cover_indices(reader, stored_depth, error);
}

/* Decodes the next row, unless the data has run out. In an interlaced image,
 * `blocks` in place of `row` also fills the pixels that later passes would bring. */
static bool decode_row(png_source *source, uint8_t *row, uint8_t *blocks)
{
    if (source->ran_out)
        return true;
    if (setjmp(png_jmpbuf(source->png)))
        return source->ran_out;
    png_read_row(source->png, row, blocks);
    return true;
}

static bool decode_interlaced(png_source *source, int64_t height, int64_t row_bytes)
{
    bool cut = source->reader->options.allow_truncated; /* it may stop anywhere */
    source->whole = (cut ? hp_arena_zeroed : hp_arena_alloc)(source->reader->arena, height,
                                                             row_bytes, source->error);
    if (!source->whole)
        return false;
    for (int64_t i = 0; i < source->passes * height; i++) {
        uint8_t *row = source->whole + i % height * row_bytes;
        if (!decode_row(source, cut ? NULL : row, cut ? row : NULL))
            return false;
    }
    return true;
}

static bool read_end(png_source *source)
{
    /* After the last row libpng inflates at most one more chunk, so it may miss the checksum. If
     * it does find that wrong it only warns, as it does of harmless things. */
    source->doubtful |= source->offset + source->used < source->extent.pixels.end;
    if (setjmp(png_jmpbuf(source->png)))
        return source->ran_out;
    png_read_end(source->png, NULL);
    return !source->doubtful || hp_png_check_pixel_data(source->reader, source->error);
}

static bool read_with_libpng(png_source *source, const hp_view *view, hp_range rows)
{
    const hp_tensor *tensor = &source->reader->tensor;
    int64_t height = tensor->shape.h, row_bytes = hp_tensor_row_bytes(tensor);
    if (source->passes > 1 && !source->whole && !decode_interlaced(source, height, row_bytes))
        return false;
    for (int64_t y = rows.first; y < rows.end; y++) {
        uint8_t *row = hp_view_row(view, 0, y);
        if (source->whole) {
            memcpy(row, source->whole + y * row_bytes, row_bytes);
            continue;
        }
        if (source->reader->options.allow_truncated)
            memset(row, 0, row_bytes);
        if (!decode_row(source, row, NULL))
            return false;
    }
    return rows.end < height || source->extent.cut || source->ran_out || read_end(source);
}

static bool read_rows(png_source *source, const hp_view *view, hp_range rows)
{
    if (source->usual && rows.first == 0) {
        source->fast = hp_png_fast_rows_open(source->reader, source->extent.pixels,
                                             source->expanded.entries ? &source->expanded : NULL,
                                             source->error);
        if (!source->fast)
            return false;
    }
    if (source->fast) {
        rows.first = hp_png_fast_rows_read(source->fast, view, rows, source->error);
        if (rows.first < 0 || rows.first == rows.end)
            return rows.first == rows.end;
        source->fast = NULL;
        for (int64_t y = 0; y < rows.first; y++) /* libpng is still at the first row */
            if (!decode_row(source, NULL, NULL))
                return false;
    }
    return read_with_libpng(source, view, rows);
}

static bool read_header_guarded(png_source *source, hp_error *error)
{
    if (setjmp(png_jmpbuf(source->png)))
        return false;
    return read_header(source, error);
}

/* Reads the header if there is no view. */
static bool read_part(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    png_source *source = reader->state;
    source->error = error;
    bool ok = view ? read_rows(source, view, rows) : read_header_guarded(source, error);
    return source->no_memory ? hp_fail_memory(error, "out of memory decoding it") : ok;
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
    reader->read = read_part;
    reader->release = release;
    source->png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, source, on_error, on_warning,
                                           source, allocate, NULL);
    source->info = png_create_info_struct(source->png);
    if (!source->info)
        return hp_fail_memory(error, "out of memory decoding it");
    return read_part(reader, NULL, (hp_range){0, 0}, error);
}
