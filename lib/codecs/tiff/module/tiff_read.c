/* Reads TIFF. Each call decodes the strips or tiles under its rows, on the thread that makes it.
 * Only strips that are too large to hold are read in order, row by row. */
#include <stdatomic.h>
#include <stdlib.h>

#include "codecs/module.h"
#include "codecs/tiff/module/tiff_decode.h"
#include "codecs/tiff/module/tiff_picture.h"
#include "codecs/tiff/module/tiff_rows.h"
#include "codecs/tiff/module/tiff_write.h"

enum { HUGE_STRIP_BYTES = 8 << 20 };

typedef struct {
    hp_tiff_picture picture;
    hp_tiff_decoder fresh; /* what each starts as */
    _Atomic int64_t lost;  /* samples that fp32 does not hold */
    atomic_bool damaged;
    hp_spares idle;
    hp_tiff_decoder *of_plane; /* in place of those, for reading row by row */
} tiff_source;

static hp_range moved(hp_range range, int64_t by)
{
    return (hp_range){range.first + by, range.end + by};
}

/* Places `rows` of slice `z`, of which `run` is the first. */
static bool place_rows(hp_reader *reader, hp_tiff_decoder *decoder, const hp_tiff_page *page,
                       hp_tiff_run run, const hp_view *view, int64_t z, hp_range rows,
                       hp_error *error)
{
    tiff_source *source = reader->state;
    if (!run.data ||
        !hp_tiff_reserve(&decoder->scratch, run.width * run.samples * HP_TIFF_SCRATCH_BYTES, error))
        return false;
    int64_t lost = 0;
    for (int64_t y = rows.first; y < rows.end; y++, run.data += page->row_bytes)
        lost += hp_tiff_place_run(&source->picture.pixels, reader, run, view, z, y,
                                  decoder->scratch.data);
    source->lost += lost;
    return true;
}

static void finish_rows(const hp_reader *reader, const hp_view *view, int64_t z, hp_range rows)
{
    const hp_tiff_pixels *pixels = &((const tiff_source *)reader->state)->picture.pixels;
    for (int64_t y = rows.first; hp_tiff_rows_need_finishing(pixels) && y < rows.end; y++)
        hp_tiff_finish_row(pixels, reader, hp_view_row(view, z, y));
}

/* A page's place in the tensor. */
typedef struct {
    int64_t top; /* the first row of its item */
    int64_t z;
    int first_channel;
} page_place;

/* `rows` count from the top of the page. */
static bool read_plane(hp_reader *reader, hp_tiff_decoder *decoder, const hp_tiff_page *page,
                       int plane, const hp_view *view, page_place place, hp_range rows,
                       hp_error *error)
{
    const hp_tiff_pixels *pixels = &((const tiff_source *)reader->state)->picture.pixels;
    hp_range columns = reader->wanted[HP_AXIS_W];
    int64_t width = page->chunk_width, height = page->chunk_height;
    for (int64_t top = rows.first / height * height; top < rows.end; top += height) {
        hp_range part = hp_overlap(rows, (hp_range){top, top + height});
        for (int64_t x = columns.first / width * width; x < columns.end; x += width) {
            int64_t index = (plane * page->down + top / height) * page->across + x / width;
            hp_tiff_run run = {
                hp_tiff_decode_chunk(decoder, pixels, page, index, moved(part, -top), error), x,
                hp_min(width, columns.end - x), place.first_channel + plane, page->samples};
            if (!place_rows(reader, decoder, page, run, view, place.z, moved(part, place.top),
                            error))
                return false;
        }
    }
    return true;
}

static bool read_item(hp_reader *reader, hp_tiff_decoder *decoder, const hp_view *view,
                      int64_t item, hp_range rows, hp_error *error)
{
    const hp_tiff_picture *picture = &((const tiff_source *)reader->state)->picture;
    const int64_t *size = picture->stack.size, *stride = picture->stack.stride;
    int64_t top = item * picture->pixels.height;
    rows = hp_overlap(moved(rows, -top), reader->wanted[HP_AXIS_H]);
    for (int64_t z = 0; rows.first < rows.end && z < size[HP_STACK_SLICE]; z++) {
        for (int c = 0; c < size[HP_STACK_CHANNEL]; c++) {
            const hp_tiff_page *page = picture->pages + c * stride[HP_STACK_CHANNEL] +
                                       z * stride[HP_STACK_SLICE] + item * stride[HP_STACK_TIME];
            page_place place = {top, z, c * picture->pixels.samples};
            for (int plane = 0; plane < page->planes; plane++)
                if (!read_plane(reader, decoder, page, plane, view, place, rows, error))
                    return false;
        }
        finish_rows(reader, view, z, moved(rows, top));
    }
    return true;
}

static bool read_chunks(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    tiff_source *source = reader->state;
    hp_tiff_decoder *decoder = hp_spares_take(&source->idle);
    if (!decoder && (decoder = malloc(sizeof *decoder)))
        *decoder = source->fresh;
    if (!decoder)
        return hp_fail_memory(error, "out of memory decoding the TIFF");
    bool ok = true;
    int64_t height = reader->tensor.shape.h;
    for (int64_t item = rows.first / height; ok && item * height < rows.end; item++)
        ok = read_item(reader, decoder, view, item, rows, error);
    if (decoder->damaged)
        source->damaged = true;
    hp_spares_put(&source->idle, &decoder->link);
    return ok;
}

static bool read_row_by_row(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    tiff_source *source = reader->state;
    const hp_tiff_page *page = source->picture.pages;
    hp_range needed = reader->wanted[HP_AXIS_H];
    needed.first -= needed.first % page->chunk_height;
    rows = hp_overlap(rows, needed);
    for (int plane = 0; plane < page->planes; plane++) {
        hp_tiff_decoder *decoder = &source->of_plane[plane];
        for (int64_t y = rows.first; y < rows.end; y++) {
            hp_tiff_run run = {
                hp_tiff_decode_row(decoder, &source->picture.pixels, page, plane, y, error), 0,
                reader->wanted[HP_AXIS_W].end, plane, page->samples};
            if (!place_rows(reader, decoder, page, run, view, 0, (hp_range){y, y + 1}, error))
                return false;
        }
    }
    finish_rows(reader, view, 0, rows);
    return true;
}

static void report(const hp_reader *reader, hp_warnings *warnings)
{
    tiff_source *source = reader->state;
    if (source->damaged)
        hp_warn(warnings, "the file is damaged: " HP_TIFF_DAMAGE "; some pixels are wrong");
    hp_warn_of_lost_samples(source->picture.pixels.stored, source->lost, warnings);
}

static void release(hp_reader *reader)
{
    tiff_source *source = reader->state;
    for (hp_tiff_decoder *decoder; (decoder = hp_spares_take(&source->idle));) {
        hp_tiff_decoder_close(decoder);
        free(decoder);
    }
    for (int i = 0; source->of_plane && i < source->picture.pages->planes; i++)
        hp_tiff_decoder_close(&source->of_plane[i]);
}

static bool has_huge_strips(const hp_tiff_page *page)
{
    bool by_rows = page->compression != COMPRESSION_NONE && page->compression != COMPRESSION_JBIG &&
                   !page->tiled && !page->as_rgba && !page->any_cut && !page->any_empty;
    return by_rows && page->row_bytes * page->chunk_height > HUGE_STRIP_BYTES;
}

static bool choose_how_to_read(hp_reader *reader, hp_error *error)
{
    tiff_source *source = reader->state;
    const hp_tiff_pixels *pixels = &source->picture.pixels;
    const hp_tiff_page *first = source->picture.pages;
    int64_t pages = hp_tiff_stack_pages(&source->picture.stack);
    bool planar = first->planes > 1 || source->picture.stack.size[HP_STACK_CHANNEL] > 1;
    if (planar && !hp_tiff_rows_need_finishing(pixels) && !pixels->colours)
        reader->tensor.interleaved = false;
    /* After damage, only a strip that is held whole can be salvaged. */
    reader->ordered = pages == 1 && has_huge_strips(first) && !reader->options.allow_truncated;
    if (!reader->ordered) {
        reader->read = read_chunks;
        for (const hp_tiff_page *page = first; page < first + pages; page++)
            if (page->tiled || !hp_tiff_page_is_plain(page))
                reader->least_rows =
                    hp_clamp(page->chunk_height, reader->least_rows, pixels->height);
        return true;
    }
    reader->read = read_row_by_row;
    source->of_plane =
        hp_arena_zeroed(reader->arena, first->planes, sizeof *source->of_plane, error);
    for (int i = 0; source->of_plane && i < first->planes; i++) {
        source->of_plane[i] = source->fresh;
        reader->held_bytes += first->chunks[i * first->down].bytes;
    }
    return source->of_plane != NULL;
}

static bool open_reader(hp_reader *reader, hp_error *error)
{
    int64_t size = hp_input_size(&reader->input, HP_TOO_LARGE, error);
    tiff_source *source = size < 0 ? NULL : hp_arena_alloc(reader->arena, 1, sizeof *source, error);
    if (!source)
        return false;
    hp_tiff_file file;
    bool opened = hp_tiff_file_open(&file, &reader->input, size);
    *source = (tiff_source){.fresh = {.reader = reader, {&reader->input, size, file.form}},
                            .idle.lock = PTHREAD_MUTEX_INITIALIZER};
    reader->state = source;
    reader->report = report;
    reader->release = release;
    bool found = opened           ? hp_tiff_find_picture(&source->picture, &file, reader, error)
                 : file.first < 0 ? hp_input_truncated(error)
                                  : hp_tiff_corrupt(error, "it has no directory");
    if (file.unreadable)
        *error = file.cause;
    return found && !file.unreadable && choose_how_to_read(reader, error);
}

static const hp_codec_functions functions = {open_reader, hp_tiff_open_writer};
HP_MODULE(&functions);
