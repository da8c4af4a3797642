#include "codecs/gif/module/gif_stream.h"

#include <string.h>

enum { GIFLIB_CODE_SIZE = 8, LARGEST_CODE_SIZE = 11 };

static int supply(GifFileType *gif, GifByteType *to, int wanted)
{
    return hp_gif_take(gif->UserData, to, wanted);
}

/* For a header that could not be read. */
static bool fail(const hp_gif_stream *stream, hp_error *error)
{
    if (stream->cursor.failed) {
        *error = stream->cursor.error;
        return false;
    }
    if (stream->cursor.ran_out)
        return hp_input_truncated(error);
    /* Nothing else keeps giflib from opening a file that has the signature. */
    if (!stream->gif || stream->gif->Error == D_GIF_ERR_NOT_ENOUGH_MEM)
        return hp_fail_memory(error, "out of memory decoding it");
    return hp_fail(error, "its GIF data is corrupt; copy or download it again");
}

static void read_palette(hp_gif_stream *stream)
{
    const GifFileType *gif = stream->gif;
    const ColorMapObject *map = gif->Image.ColorMap ? gif->Image.ColorMap : gif->SColorMap;
    stream->entries = map ? map->ColorCount : 0;
    stream->gray = true;
    memset(stream->rgb, 0, sizeof stream->rgb);
    for (int i = 0; i < stream->entries; i++) {
        GifColorType colour = map->Colors[i];
        memcpy(stream->rgb[i], &colour, 3);
        stream->gray &= colour.Red == i && colour.Green == i && colour.Blue == i;
    }
    for (int i = 0; stream->gray && i < HP_COUNT(stream->rgb); i++)
        memset(stream->rgb[i], i, 3);
}

static bool start_frame(hp_gif_stream *stream, hp_error *error)
{
    const hp_gif_frame *frame = &stream->frame;
    GifFileType *gif = stream->gif;
    stream->stopped = !frame->start;
    if (stream->stopped) {
        gif->Image.Width = gif->Image.Height = 0;
        return true;
    }
    if (frame->code_size > GIFLIB_CODE_SIZE && frame->code_size <= LARGEST_CODE_SIZE)
        return hp_fail(error,
                       "it is a GIF with an LZW code size of %d, and only sizes up to %d are read; "
                       "save it again with another program, such as Pillow",
                       frame->code_size, GIFLIB_CODE_SIZE);
    stream->cursor.position = frame->start;
    stream->cursor.ran_out = false;
    if (!DGifGetImageDesc(gif))
        return fail(stream, error);
    GifFreeSavedImages(gif); /* or giflib keeps a copy of each frame's header */
    gif->ImageCount = 0;
    read_palette(stream);
    return true;
}

bool hp_gif_open(hp_gif_stream *stream, hp_reader *reader, int64_t *frames, hp_error *error)
{
    *stream = (hp_gif_stream){.reader = reader, .cursor.input = &reader->input};
    hp_gif_cursor *cursor = &stream->cursor;
    stream->gif = DGifOpen(cursor, supply, NULL);
    if (!stream->gif)
        return fail(stream, error);
    if (!hp_gif_next_frame(cursor, &stream->frame) || !stream->frame.start)
        return cursor->ran_out ? fail(stream, error) : hp_fail(error, "the GIF holds no frame");
    *frames = 1;
    for (hp_gif_frame later = stream->frame; hp_gif_next_frame(cursor, &later);)
        ++*frames;
    if (cursor->failed)
        return fail(stream, error);
    return start_frame(stream, error) &&
           ((stream->gif->Image.Width && stream->gif->Image.Height) || fail(stream, error));
}

void hp_gif_close(hp_gif_stream *stream)
{
    if (stream->gif)
        DGifCloseFile(stream->gif, NULL);
    stream->gif = NULL;
}

bool hp_gif_advance(hp_gif_stream *stream, hp_error *error)
{
    if (!hp_gif_next_frame(&stream->cursor, &stream->frame))
        return fail(stream, error);
    return (!stream->frame.cut || hp_reader_accept_cut(stream->reader, HP_TRUNCATED, error)) &&
           start_frame(stream, error);
}

bool hp_gif_decode_row(hp_gif_stream *stream, uint8_t *row, hp_error *error)
{
    GifFileType *gif = stream->gif;
    if (stream->stopped || !gif->Image.Width || DGifGetLine(gif, row, gif->Image.Width))
        return true;
    stream->stopped = true;
    if (stream->cursor.failed)
        return fail(stream, error);
    /* A cut has been accepted before the frame's first row. */
    return (stream->frame.cut && stream->cursor.ran_out) ||
           hp_reader_accept_damage(stream->reader, "its GIF data is corrupt", error);
}

int64_t hp_gif_row_at(const hp_gif_stream *stream, int64_t index, int64_t *above)
{
    static const struct {
        int first, step;
    } passes[] = {{0, 8}, {4, 8}, {2, 4}, {1, 2}};
    const GifImageDesc *place = &stream->gif->Image;
    *above = 0;
    for (int i = 0; place->Interlace && i < HP_COUNT(passes); i++) {
        int64_t rows = hp_div_up(hp_max(place->Height - passes[i].first, 0), passes[i].step);
        *above = passes[i].first;
        if (index < rows)
            return passes[i].first + index * passes[i].step;
        index -= rows;
    }
    return index;
}
