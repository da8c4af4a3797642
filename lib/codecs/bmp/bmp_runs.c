#include "codecs/bmp/bmp_runs.h"

#include "codecs/raster/cursor.h"

/* A code is a count and the pixel to repeat, or 0 and one of these, or 0 and a count of pixels that
 * follow. */
enum { END_OF_ROW, END_OF_PICTURE, MOVE };
enum { LONGEST_RUN = 255, MOST_CHANNELS = 3 };

/* Rows count in the order in which they are stored. */
typedef struct {
    int64_t offset; /* of the next code */
    int32_t x, y;   /* where it paints */
} place;

struct hp_bmp_runs {
    hp_reader *reader;
    const hp_bmp_header *header;
    const hp_bmp_pixels *pixels;
    place *starts; /* for each row, the first place in it or after it */
    int64_t rows;  /* how many the codes reach */
    int64_t end;   /* of the codes in the file */
};

typedef struct {
    const hp_bmp_runs *runs;
    const hp_view *view; /* NULL to paint nothing */
    int64_t x, y;
    bool overran; /* a run has gone past its row and the padding that it would have */
    hp_cursor cursor;
} decoder;

static uint8_t *row_of(const decoder *state, int64_t y)
{
    const hp_bmp_header *header = state->runs->header;
    return hp_view_row(state->view, 0, header->bottom_up ? header->height - 1 - y : y);
}

static bool take(decoder *state, uint8_t *to, int bytes)
{
    for (int i = 0; i < bytes; i++)
        to[i] = (uint8_t)hp_cursor_next(&state->cursor);
    return !state->cursor.ended;
}

static void paint(decoder *state, const uint8_t *stored, int count)
{
    const hp_bmp_runs *runs = state->runs;
    int64_t width = runs->header->width;
    int64_t padded_width = hp_bmp_stride(runs->header) * 8 / runs->header->bits;
    if (state->view && state->x < width)
        hp_bmp_pixels_unpack(runs->pixels, stored,
                             row_of(state, state->y) + state->x * runs->pixels->channels,
                             hp_min(count, width - state->x));
    state->overran |= state->x + count > padded_width;
    state->x = hp_min(state->x + count, padded_width);
}

/* Follows one code. Returns false if the input ends in it. */
static bool step(decoder *state)
{
    const hp_bmp_header *header = state->runs->header;
    uint8_t code[2], stored[LONGEST_RUN * MOST_CHANNELS + 1];
    if (!take(state, code, 2))
        return false;
    int count = code[0] ? code[0] : code[1], bytes = (count * header->bits + 7) / 8;
    if (code[0]) {
        int period = header->bits == 24 ? 3 : 1;
        stored[0] = code[1];
        if (!take(state, stored + 1, period - 1))
            return false;
        for (int i = period; state->view && i < bytes; i++)
            stored[i] = stored[i - period];
        paint(state, stored, count);
    } else if (code[1] == END_OF_ROW) {
        state->x = 0;
        state->y++;
    } else if (code[1] == END_OF_PICTURE) {
        state->y = header->height;
    } else if (code[1] == MOVE) {
        if (!take(state, code, 2))
            return false;
        state->x = hp_min(state->x + code[0], header->width);
        state->y += code[1];
    } else {
        if (!take(state, stored, bytes + bytes % 2))
            return false;
        paint(state, stored, count);
    }
    return true;
}

/* Some files stop after their last pixel, without a code to say so. */
static bool is_complete(const decoder *state)
{
    const hp_bmp_header *header = state->runs->header;
    return state->y + (state->x >= header->width) >= header->height;
}

hp_bmp_runs *hp_bmp_runs_open(hp_reader *reader, const hp_bmp_header *header,
                              const hp_bmp_pixels *pixels, hp_error *error)
{
    if (!hp_reader_check_claim(reader, error))
        return NULL;
    hp_bmp_runs *runs = hp_arena_alloc(reader->arena, 1, sizeof *runs, error);
    place *starts =
        runs ? hp_arena_alloc(reader->arena, header->height, sizeof *starts, error) : NULL;
    if (!starts)
        return NULL;
    *runs = (hp_bmp_runs){reader, header, pixels, starts};
    decoder state = {runs};
    hp_cursor_start(&state.cursor, &reader->input, header->start, INT64_MAX, error);
    do {
        runs->end = hp_cursor_offset(&state.cursor);
        while (state.y < header->height && runs->rows <= state.y)
            starts[runs->rows++] = (place){runs->end, (int32_t)state.x, (int32_t)state.y};
    } while (!is_complete(&state) && step(&state));
    if (state.cursor.failed ||
        (state.cursor.ended && !hp_reader_accept_cut(reader, HP_TRUNCATED, error)))
        return NULL;
    if (state.overran &&
        !hp_reader_accept_damage(reader, "the BMP is corrupt (it has pixels past the end of a row)",
                                 error))
        return NULL;
    reader->ordered = false;
    reader->held_bytes = reader->input.held_bytes;
    return runs;
}

bool hp_bmp_runs_read(const hp_bmp_runs *runs, const hp_view *view, hp_range rows, hp_error *error)
{
    const hp_bmp_header *header = runs->header;
    rows = hp_overlap(rows, runs->reader->wanted[HP_AXIS_H]);
    if (header->bottom_up)
        rows = (hp_range){header->height - rows.end, header->height - rows.first};
    decoder state = {runs, view};
    int channels = runs->pixels->channels;
    for (int64_t y = rows.first; y < rows.end; y++) {
        uint8_t *row = row_of(&state, y);
        memcpy(row, runs->pixels->colours[0], channels);
        for (int64_t done = channels, bytes = header->width * channels; done < bytes; done *= 2)
            memcpy(row + done, row, hp_min(done, bytes - done));
    }
    if (rows.first >= hp_min(rows.end, runs->rows))
        return true;
    place start = runs->starts[rows.first];
    int64_t end = rows.end < runs->rows ? runs->starts[rows.end].offset : runs->end;
    state.x = start.x;
    state.y = start.y;
    hp_cursor_start(&state.cursor, &runs->reader->input, start.offset, end, error);
    while (state.y < rows.end && hp_cursor_offset(&state.cursor) < end)
        if (!step(&state))
            return !state.cursor.failed && hp_input_truncated(error);
    return true;
}
