/* Reads the first frame of a GIF on its canvas, row by row, as Pillow gives it. */
#include <string.h>

#include "codecs/colour/profile.h"
#include "codecs/gif/module/gif_canvas.h"
#include "codecs/module.h"

typedef struct {
    hp_gif_stream stream;
    hp_gif_canvas canvas;    /* only for `compose` */
    uint8_t blank;           /* the index of what the frame does not cover */
    uint8_t colours[256][4]; /* the channels that each index stands for */
    uint8_t *row;            /* the indices of a row of the canvas */
    uint8_t *whole;          /* those of the frame, if it has been decoded at once */
} gif_source;

static bool decode_whole(hp_reader *reader, gif_source *source, hp_error *error)
{
    hp_gif_stream *stream = &source->stream;
    int64_t width = stream->gif->Image.Width, height = stream->gif->Image.Height;
    if (!(source->whole = hp_arena_alloc(reader->arena, height, width, error)))
        return false;
    for (int64_t i = 0, above; i < height; i++) {
        uint8_t *row = source->whole + hp_gif_row_at(stream, i, &above) * width;
        /* In case it is missing, a row starts as the nearest one above from an earlier pass. */
        if (above)
            memcpy(row, row - above * width, width);
        else
            memset(row, source->blank, width);
        if (!hp_gif_decode_row(stream, row, error))
            return false;
    }
    return true;
}

HP_INLINE void paint(const gif_source *source, int64_t width, uint8_t *to, int channels)
{
    const uint8_t *indices = source->row;
    for (int64_t x = 0; x < width; x++)
        memcpy(to + x * channels, source->colours[indices[x]], channels);
}

static bool read_rows(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    gif_source *source = reader->state;
    const GifImageDesc *frame = &source->stream.gif->Image;
    int64_t width = reader->tensor.shape.w, channels = reader->tensor.shape.c;
    if (frame->Interlace && !source->whole && !decode_whole(reader, source, error))
        return false;
    for (int64_t y = rows.first; y < rows.end; y++) {
        uint8_t *row = hp_view_row(view, 0, y), *indices = source->row + frame->Left;
        bool covered = y >= frame->Top && y < frame->Top + frame->Height;
        memset(source->row, source->blank, width);
        if (covered && source->whole)
            memcpy(indices, source->whole + (y - frame->Top) * frame->Width, frame->Width);
        else if (covered && !hp_gif_decode_row(&source->stream, indices, error))
            return false;
        /* A constant size makes each copy a move or two. */
        if (channels == 1)
            paint(source, width, row, 1);
        else if (channels == 2)
            paint(source, width, row, 2);
        else if (channels == 3)
            paint(source, width, row, 3);
        else
            paint(source, width, row, 4);
    }
    return true;
}

static bool compose(hp_reader *reader, hp_canvas *canvas, hp_error *error)
{
    gif_source *source = reader->state;
    return hp_gif_compose(&source->canvas, &source->stream, canvas, error);
}

/* Fills in `colours`, and returns how many channels they have. */
static int choose_colours(hp_reader *reader, gif_source *source)
{
    const hp_gif_stream *stream = &source->stream;
    int transparent = stream->frame.transparent;
    bool indexed = reader->options.indexed ||
                   (reader->options.keep_palette && !stream->gray && reader->pictures == 1);
    hp_palette palette = {.entries = 256, .alpha_entries = transparent + 1};
    int colours = stream->gray || indexed ? 1 : 3;
    memcpy(palette.rgb, stream->rgb, sizeof palette.rgb);
    for (int i = 0; i < palette.entries; i++) {
        palette.alpha[i] = i == transparent ? 0 : 255;
        memcpy(source->colours[i], palette.rgb[i], 3);
        source->colours[i][colours] = palette.alpha[i];
        if (indexed)
            source->colours[i][0] = (uint8_t)i;
    }
    if (indexed)
        reader->description.palette = palette;
    source->blank = (uint8_t)hp_max(transparent, 0);
    reader->description.alpha = transparent != HP_GIF_OPAQUE && !indexed;
    return colours + reader->description.alpha;
}

/* Pixels may use indices past a short palette, so it was extended to 256 entries. This drops the
 * unused ones again, so that a border can add its colour. */
static bool shorten_palette(hp_reader *reader, gif_source *source, hp_error *error)
{
    const GifImageDesc *frame = &source->stream.gif->Image;
    if (!decode_whole(reader, source, error))
        return false;
    uint8_t largest = source->blank;
    for (int64_t i = 0; i < (int64_t)frame->Width * frame->Height; i++)
        largest = source->whole[i] > largest ? source->whole[i] : largest;
    reader->description.palette.entries = (int)hp_max(source->stream.entries, largest + 1);
    return true;
}

static bool read_profile(hp_reader *reader, int64_t start, hp_error *error)
{
    hp_gif_cursor cursor = {.input = &reader->input, .position = start};
    uint8_t *profile =
        hp_arena_alloc(reader->arena, HP_MAX_PROFILE_BYTES + HP_GIF_BLOCK_BYTES, 1, error);
    if (!profile)
        return false;
    int64_t size = 0;
    for (int length; (length = hp_gif_take_block(&cursor, profile + size));)
        if ((size += length) > HP_MAX_PROFILE_BYTES)
            return hp_profile_too_large(error);
    if (cursor.failed)
        *error = cursor.error;
    else
        hp_profile_set(&reader->description.colour, profile, size);
    return !cursor.failed;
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
    if (!hp_gif_open(stream, reader, &reader->pictures, error))
        return false;
    /* The canvas grows to hold a first frame that sticks out of it. */
    const GifImageDesc *frame = &stream->gif->Image;
    if (!hp_reader_set_image(reader, hp_max(stream->gif->SWidth, frame->Left + frame->Width),
                             hp_max(stream->gif->SHeight, frame->Top + frame->Height),
                             choose_colours(reader, source), HP_U8, error) ||
        !hp_reader_check_claim(reader, error) ||
        (stream->frame.cut && !hp_reader_accept_cut(reader, HP_TRUNCATED, error)) ||
        !(source->row = hp_arena_alloc(reader->arena, reader->tensor.shape.w, 1, error)))
        return false;
    if (stream->frame.profile && !read_profile(reader, stream->frame.profile, error))
        return false;
    if (stream->gif->AspectByte) /* a pixel's width is that and 15 more, in 64ths of its height */
        reader->description.metadata.resolution = (hp_resolution){64, stream->gif->AspectByte + 15};
    if (reader->pictures > 1) {
        reader->compose = compose;
        reader->lossless = true;
        reader->description.playback =
            (hp_playback){true, stream->frame.milliseconds, stream->frame.plays};
    }
    if (frame->Interlace)
        reader->held_bytes = (int64_t)frame->Width * frame->Height;
    bool too_long = reader->description.palette.entries > stream->entries;
    return !too_long || reader->options.indexed || shorten_palette(reader, source, error);
}

static const hp_codec_functions functions = {open_reader};
HP_MODULE(&functions);
