/* Reads the first frame of a GIF on its canvas, as Pillow gives it. */
#include <string.h>

#include "codecs/gif/module/gif_stream.h"
#include "codecs/module.h"

typedef struct {
    hp_gif_stream stream;
    bool cut;
    uint8_t blank;           /* the index of what the frame does not cover */
    uint8_t colours[256][4]; /* the channels that each index stands for */
    uint8_t *indices;        /* a row of the frame, or all of it if it is interlaced */
} gif_source;

/* The rows that a cut file lacks stay as they are. */
static bool decode_row(gif_source *source, uint8_t *row, hp_error *error)
{
    hp_gif_stream *stream = &source->stream;
    return stream->ran_out || DGifGetLine(stream->gif, row, stream->gif->Image.Width) ||
           (source->cut && stream->ran_out) || hp_gif_fail(stream, error);
}

static bool decode_interlaced(gif_source *source, hp_error *error)
{
    static const struct {
        int64_t first, step;
    } passes[] = {{0, 8}, {4, 8}, {2, 4}, {1, 2}};
    int64_t width = source->stream.gif->Image.Width, height = source->stream.gif->Image.Height;
    for (int i = 0; i < HP_COUNT(passes); i++) {
        for (int64_t y = passes[i].first; y < height; y += passes[i].step) {
            uint8_t *row = source->indices + y * width;
            /* In case it is missing, a row starts as the nearest one above from an earlier pass. */
            if (source->cut && i > 0)
                memcpy(row, row - passes[i].first * width, width);
            else if (source->cut)
                memset(row, source->blank, width);
            if (!decode_row(source, row, error))
                return false;
        }
    }
    return true;
}

static bool start_decoding(hp_reader *reader, gif_source *source, hp_error *error)
{
    const GifImageDesc *frame = &source->stream.gif->Image;
    source->indices =
        hp_arena_alloc(reader->arena, frame->Interlace ? frame->Height : 1, frame->Width, error);
    return source->indices && (!frame->Interlace || decode_interlaced(source, error));
}

HP_INLINE void paint(const gif_source *source, const uint8_t *indices, int64_t count, uint8_t *to,
                     int channels)
{
    for (int64_t x = 0; x < count; x++)
        memcpy(to + x * channels, source->colours[indices[x]], channels);
}

static bool read_rows(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    gif_source *source = reader->state;
    const GifImageDesc *frame = &source->stream.gif->Image;
    int64_t width = reader->tensor.shape.w, channels = reader->tensor.shape.c;
    if (!source->indices && !start_decoding(reader, source, error))
        return false;
    for (int64_t y = rows.first; y < rows.end; y++) {
        uint8_t *row = hp_view_row(view, 0, y), *indices = source->indices;
        bool covered = y >= frame->Top && y < frame->Top + frame->Height;
        for (int64_t x = 0; (!covered || frame->Width < width) && x < width; x++)
            memcpy(row + x * channels, source->colours[source->blank], channels);
        if (!covered)
            continue;
        if (frame->Interlace)
            indices += (y - frame->Top) * frame->Width;
        else if (!decode_row(source, memset(indices, source->blank, frame->Width), error))
            return false;
        /* A constant size makes each copy a move or two. */
        row += frame->Left * channels;
        if (channels == 1)
            paint(source, indices, frame->Width, row, 1);
        else if (channels == 2)
            paint(source, indices, frame->Width, row, 2);
        else if (channels == 3)
            paint(source, indices, frame->Width, row, 3);
        else
            paint(source, indices, frame->Width, row, 4);
    }
    return true;
}

/* Whether each index is its own level of gray, as it also is without a palette. */
static bool is_gray(const ColorMapObject *map)
{
    for (int i = 0; map && i < map->ColorCount; i++)
        if (map->Colors[i].Red != i || map->Colors[i].Green != i || map->Colors[i].Blue != i)
            return false;
    return true;
}

/* Fills in `colours`, and returns how many channels they have. */
static int choose_colours(hp_reader *reader, gif_source *source)
{
    const GifFileType *gif = source->stream.gif;
    const ColorMapObject *map = gif->Image.ColorMap ? gif->Image.ColorMap : gif->SColorMap;
    int transparent = source->stream.transparent;
    bool gray = is_gray(map), indexed = reader->options.indexed;
    /* The pixels may use indices past a short palette, so --indexed gives every one an entry. */
    hp_palette palette = {.entries = 256, .alpha_entries = transparent + 1};
    int colours = gray || indexed ? 1 : 3;
    for (int i = 0; i < palette.entries; i++) {
        if (gray)
            memset(palette.rgb[i], i, 3);
        else if (i < map->ColorCount)
            memcpy(palette.rgb[i], &map->Colors[i], 3);
        palette.alpha[i] = i == transparent ? 0 : 255;
        memcpy(source->colours[i], palette.rgb[i], 3);
        source->colours[i][colours] = palette.alpha[i];
        if (indexed)
            source->colours[i][0] = (uint8_t)i;
    }
    if (indexed)
        reader->description.palette = palette;
    source->blank = (uint8_t)hp_max(transparent, 0);
    reader->description.alpha = transparent != NO_TRANSPARENT_COLOR && !indexed;
    return colours + reader->description.alpha;
}

static void release(hp_reader *reader)
{
    gif_source *source = reader->state;
    hp_gif_close(&source->stream);
}

static bool open_reader(hp_reader *reader, hp_error *error)
{
    gif_source *source = hp_arena_zeroed(reader->arena, 1, sizeof *source, error);
    if (!source)
        return false;
    reader->state = source;
    reader->read = read_rows;
    reader->release = release;
    hp_gif_stream *stream = &source->stream;
    if (!hp_gif_open(stream, &reader->input, error))
        return false;
    /* The canvas grows to hold a frame that sticks out of it. */
    const GifImageDesc *frame = &stream->gif->Image;
    bool more;
    if (!hp_reader_set_image(reader, hp_max(stream->gif->SWidth, frame->Left + frame->Width),
                             hp_max(stream->gif->SHeight, frame->Top + frame->Height),
                             choose_colours(reader, source), HP_U8, error) ||
        !hp_gif_look_ahead(stream, &source->cut, &more, error) ||
        (source->cut && !hp_reader_accept_cut(reader, HP_TRUNCATED, error)))
        return false;
    if (more)
        hp_warn(reader->warnings, "it is animated; only its first frame is read");
    if (frame->Interlace)
        reader->held_bytes = (int64_t)frame->Width * frame->Height;
    hp_gif_close(stream);
    return hp_gif_open(stream, &reader->input, error);
}

static const hp_codec_functions functions = {open_reader};
HP_MODULE(&functions);
