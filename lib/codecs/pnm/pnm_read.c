#include "codecs/pnm/pnm_read.h"

#include <string.h>

#include "codecs/pnm/pnm_header.h"
#include "codecs/raster/raster.h"
#include "codecs/remnant.h"
#include "codecs/samples.h"

/* How far a file is read ahead for its header, and how far past its picture for another. */
enum { LOOK_BYTES = 256 };

typedef enum { NOTHING, PICTURE, DATA } trailer;

typedef struct {
    hp_pnm_header header;
    hp_raster raster; /* of a raw file */
    hp_cursor cursor; /* in a plain one */
    trailer follows;
} pnm_source;

static bool over_maximum(const hp_pnm_header *header, hp_error *error)
{
    return hp_fail(error,
                   "the %s is corrupt: a sample is over its maximum of %d; copy or export it again",
                   header->title, header->maximum);
}

static bool unpack_bits(const hp_reader *reader, const uint8_t *stored, void *samples,
                        int64_t pixels, hp_error *error)
{
    (void)reader, (void)error;
    uint8_t *levels = samples;
    for (int64_t x = 0; x < pixels; x++)
        levels[x] = !(stored[x >> 3] & 0x80 >> (x & 7));
    return true;
}

static bool unpack_samples(const hp_reader *reader, const uint8_t *stored, void *samples,
                           int64_t pixels, hp_error *error)
{
    const hp_pnm_header *header = &((const pnm_source *)reader->state)->header;
    int64_t count = pixels * header->channels;
    int bytes = hp_type_bytes(header->type);
    hp_reverse_bytes(memcpy(samples, stored, count * bytes), bytes, count);
    if (header->type == HP_F32 || (float)header->maximum == hp_type_max(header->type))
        return true;
    bool over = false;
    for (int64_t i = 0; i < count; i++)
        over |= hp_level_at(samples, bytes, i) > (uint32_t)header->maximum;
    return !over || over_maximum(header, error);
}

static hp_raster raster_of(const hp_pnm_header *header)
{
    int bits = header->bitmap ? 1 : 8 * header->channels * hp_type_bytes(header->type);
    bool as_stored = header->type == HP_U8 ? header->maximum == UINT8_MAX : !header->big_endian;
    return (hp_raster){
        .start = header->start,
        .stride = hp_div_up(header->width * bits, 8),
        .pixel_bits = bits,
        .bottom_up = header->type == HP_F32,
        .unpack = header->bitmap ? unpack_bits
                  : as_stored    ? NULL
                                 : unpack_samples,
    };
}

/* The fewest bytes that `rows` of a plain file can take. */
static int64_t least_text(const hp_pnm_header *header, int64_t rows)
{
    int64_t samples = hp_mul(header->width * header->channels, rows);
    return header->bitmap ? samples : 2 * samples - 1;
}

/* Notes what follows a picture that ends at `end`. White space and zeros are only padding. */
static bool finish(hp_reader *reader, int64_t end, hp_error *error)
{
    pnm_source *source = reader->state;
    hp_cursor *cursor = &source->cursor;
    if (!source->header.plain)
        hp_cursor_start(cursor, &reader->input, end, end, error);
    int byte = 0;
    for (int i = 0; i < LOOK_BYTES && (!byte || hp_pnm_is_space(byte)); i++)
        byte = source->header.plain ? hp_pnm_next(cursor) : hp_cursor_next(cursor);
    if (byte > 0 && !hp_pnm_is_space(byte))
        source->follows = byte == 'P' ? PICTURE : DATA;
    if (source->follows == PICTURE)
        reader->unread_pictures = true;
    return !cursor->failed;
}

static void report(const hp_reader *reader, hp_warnings *warnings)
{
    const pnm_source *source = reader->state;
    if (source->follows == PICTURE)
        hp_reader_warn_of_more_pictures(
            &(hp_reader){.format = reader->format, .warnings = warnings});
    else if (source->follows == DATA)
        hp_warn(warnings, "more data follows its picture, and is ignored; its header may be wrong");
}

static bool read_raw(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    pnm_source *source = reader->state;
    if (!hp_raster_read(reader, &source->raster, view, rows, error))
        return false;
    return rows.end < source->header.height ||
           finish(reader, hp_raster_end(&source->raster, &reader->tensor.shape), error);
}

/* Returns the level, or -1 if something else is there. A bitmap's digits need no space between. */
static int64_t next_level(pnm_source *source)
{
    int after;
    if (!source->header.bitmap)
        return hp_pnm_next_number(&source->cursor, &after);
    int digit = hp_pnm_next_mark(&source->cursor);
    return digit == '0' || digit == '1' ? '1' - digit : -1;
}

static bool fail_at_sample(const hp_pnm_header *header, hp_error *error)
{
    return hp_fail(error, "the %s is corrupt: a sample is not %s; copy or export it again",
                   header->title, header->bitmap ? "0 or 1" : "a whole number");
}

static bool read_plain_row(hp_reader *reader, uint8_t *row, hp_error *error)
{
    pnm_source *source = reader->state;
    const hp_pnm_header *header = &source->header;
    int64_t count = header->width * header->channels, bytes = hp_type_bytes(header->type);
    for (int64_t i = 0; i < count; i++) {
        int64_t level = next_level(source);
        if (source->cursor.failed)
            return false;
        if (level < 0 && source->cursor.ended) {
            memset(row + i * bytes, 0, (count - i) * bytes);
            return hp_reader_accept_cut(reader, HP_TRUNCATED, error);
        }
        if (level < 0)
            return fail_at_sample(header, error);
        if (level > header->maximum)
            return over_maximum(header, error);
        hp_level_set(row, (int)bytes, i, (uint32_t)level);
    }
    return true;
}

static bool read_plain(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    pnm_source *source = reader->state;
    hp_cursor *cursor = &source->cursor;
    int64_t height = source->header.height;
    cursor->error = error;
    for (int64_t y = rows.first; y < rows.end; y++) {
        cursor->read_ahead_end =
            reader->input.regular
                ? INT64_MAX
                : hp_cursor_offset(cursor) + least_text(&source->header, height - y);
        if (!read_plain_row(reader, hp_view_row(view, 0, y), error))
            return false;
    }
    return rows.end < height || finish(reader, hp_cursor_offset(cursor), error);
}

/* Makes the lines of comment in the header the description's `native`. */
static bool keep_comments(hp_reader *reader, int64_t header_bytes, hp_error *error)
{
    uint8_t *text = hp_reader_load(reader, 0, header_bytes, error);
    int64_t kept = 0;
    bool in_comment = false;
    for (int64_t i = 0; text && i < header_bytes; i++) {
        in_comment |= text[i] == '#';
        bool ends = text[i] == '\n' || text[i] == '\r';
        if (in_comment)
            text[kept++] = ends ? '\n' : text[i];
        in_comment &= !ends;
    }
    reader->description.native = (hp_bytes){text, kept};
    return text;
}

static bool prepare_to_replace(hp_reader *reader, int64_t header_bytes, hp_error *error)
{
    int64_t end = hp_pnm_measure(&reader->input, INT64_MAX, error);
    return end >= 0 && keep_comments(reader, header_bytes, error) &&
           hp_reader_find_trailer(reader, end, NULL, error);
}

bool hp_pnm_open_reader(hp_reader *reader, hp_error *error)
{
    pnm_source *source = hp_arena_zeroed(reader->arena, 1, sizeof *source, error);
    if (!source)
        return false;
    hp_input *input = &reader->input;
    const hp_pnm_header *header = &source->header;
    hp_cursor_start(&source->cursor, input, 0, input->regular ? LOOK_BYTES : 0, error);
    if (!hp_pnm_read_header(&source->cursor, &source->header) ||
        !hp_reader_set_image(reader, header->width, header->height, header->channels, header->type,
                             error))
        return false;
    reader->state = source;
    reader->description.max_level = header->maximum;
    reader->read = header->plain ? read_plain : read_raw;
    reader->report = report;
    reader->extras = header->scaled ? "its scale" : NULL;
    if (reader->options.find_extras && !prepare_to_replace(reader, header->start, error))
        return false;
    if (!header->plain) {
        source->raster = raster_of(header);
        return hp_raster_open(reader, &source->raster, error);
    }
    hp_input_stream(input);
    return !input->regular || input->size - header->start >= least_text(header, header->height) ||
           (hp_reader_accept_cut(reader, HP_TRUNCATED, error) &&
            hp_reader_check_claim(reader, error));
}

int64_t hp_pnm_measure(hp_input *stream, int64_t limit, hp_error *error)
{
    pnm_source source;
    const hp_pnm_header *header = &source.header;
    hp_cursor *cursor = &source.cursor;
    hp_cursor_start(cursor, stream, 0, 0, error);
    if (!hp_pnm_read_header(cursor, &source.header))
        return -1;
    if (!header->plain) {
        hp_raster raster = raster_of(header);
        return hp_raster_end(&raster, &(hp_shape){.w = header->width, .h = header->height});
    }
    int64_t left = hp_mul(header->width * header->channels, header->height);
    for (; left > 0 && !cursor->ended && hp_cursor_offset(cursor) <= limit; left--) {
        cursor->read_ahead_end = hp_cursor_offset(cursor) + left;
        if (next_level(&source) < 0 && !cursor->ended) {
            (void)fail_at_sample(header, error);
            return -1;
        }
    }
    return cursor->failed ? -1 : hp_cursor_offset(cursor);
}

bool hp_pnm_is_whole(hp_input *file)
{
    hp_error unused;
    pnm_source source;
    const hp_pnm_header *header = &source.header;
    hp_cursor_start(&source.cursor, file, 0, INT64_MAX, &unused);
    bool sound = hp_pnm_read_header(&source.cursor, &source.header);
    if (sound && !header->plain) {
        hp_raster raster = raster_of(header);
        hp_shape shape = {.w = header->width, .h = header->height};
        return file->size >= hp_raster_end(&raster, &shape);
    }
    int64_t left = sound ? hp_mul(header->width * header->channels, header->height) : 0;
    for (; sound && left > 0; left--)
        sound = next_level(&source) >= 0;
    /* Text that is wrong in any way but by ending, or going on in zeros, is another program's. */
    uint8_t last = 0;
    hp_remnant_read(file, hp_max(hp_cursor_offset(&source.cursor) - 1, 0), &last, 1);
    return sound || (!source.cursor.ended && last);
}
