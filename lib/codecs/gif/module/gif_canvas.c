#include "codecs/gif/module/gif_canvas.h"

#include <string.h>

enum { PIXEL = 4, WIDEST_FRAME = 65535 };

/* The part of the canvas that the frame covers. What sticks out is cut off, as in a browser. */
typedef struct {
    int64_t offset, stride; /* in bytes */
    int64_t width, height;
} area;

static area area_of(const hp_gif_stream *stream)
{
    const GifImageDesc *place = &stream->gif->Image;
    hp_shape shape = stream->reader->tensor.shape;
    if (place->Left >= shape.w || place->Top >= shape.h)
        return (area){0};
    return (area){(place->Top * shape.w + place->Left) * PIXEL, shape.w * PIXEL,
                  hp_min(place->Width, shape.w - place->Left),
                  hp_min(place->Height, shape.h - place->Top)};
}

static void fill(uint8_t *pixels, area part, const uint8_t colour[PIXEL])
{
    for (int64_t y = 0; y < part.height; y++)
        for (int64_t x = 0; x < part.width; x++)
            memcpy(pixels + part.offset + y * part.stride + x * PIXEL, colour, PIXEL);
}

static void copy(uint8_t *to, const uint8_t *from, area part)
{
    for (int64_t y = 0, at = part.offset; y < part.height; y++, at += part.stride)
        memcpy(to + at, from + at, part.width * PIXEL);
}

static bool choose_colours(hp_gif_canvas *self, const hp_gif_stream *stream, hp_error *error)
{
    const hp_palette *kept = &stream->reader->description.palette;
    if (kept->entries && memcmp(kept->rgb, stream->rgb, sizeof kept->rgb) != 0)
        return hp_fail(error, "its palette is not that of the first frame, so their indices cannot "
                              "be combined; leave out --indexed");
    self->in_colour |= !stream->gray && !kept->entries;
    for (int i = 0; i < HP_COUNT(self->colours); i++) {
        memcpy(self->colours[i], stream->rgb[i], 3);
        self->colours[i][3] = i == stream->frame.transparent ? 0 : 255;
        if (kept->entries)
            self->colours[i][0] = (uint8_t)i;
    }
    return true;
}

/* The canvas starts as a still picture does where its frame does not cover it. */
static bool start(hp_gif_canvas *self, hp_gif_stream *stream, hp_error *error)
{
    hp_reader *reader = stream->reader;
    hp_shape shape = reader->tensor.shape;
    if (!(self->indices = hp_arena_alloc(reader->arena, WIDEST_FRAME, 1, error)) ||
        !(self->pixels = hp_arena_alloc(reader->arena, shape.w * shape.h, PIXEL, error)) ||
        !choose_colours(self, stream, error))
        return false;
    fill(self->pixels, (area){0, shape.w * PIXEL, shape.w, shape.h},
         self->colours[hp_max(stream->frame.transparent, 0)]);
    return true;
}

/* Takes the frame off the canvas, if it asks for that. */
static void dispose(hp_gif_canvas *self, const hp_gif_stream *stream)
{
    const hp_gif_frame *frame = &stream->frame;
    int background = stream->gif->SColorMap ? stream->gif->SBackGroundColor : 0;
    int index = frame->transparent != HP_GIF_OPAQUE ? frame->transparent : background;
    uint8_t colour[PIXEL];
    memcpy(colour, self->colours[index < stream->entries || stream->gray ? index : 0], 3);
    colour[3] = self->colours[index][3];
    if (frame->disposal == DISPOSE_BACKGROUND)
        fill(self->pixels, area_of(stream), colour);
    else if (frame->disposal >= DISPOSE_PREVIOUS && self->previous)
        copy(self->pixels, self->previous, area_of(stream));
}

static bool remember(hp_gif_canvas *self, const hp_gif_stream *stream, hp_error *error)
{
    hp_reader *reader = stream->reader;
    hp_shape shape = reader->tensor.shape;
    if (!self->previous &&
        !(self->previous = hp_arena_alloc(reader->arena, shape.w * shape.h, PIXEL, error)))
        return false;
    copy(self->previous, self->pixels, area_of(stream));
    return true;
}

static bool paint(hp_gif_canvas *self, hp_gif_stream *stream, hp_error *error)
{
    area part = area_of(stream);
    int transparent = stream->frame.transparent;
    for (int64_t i = 0, unused; i < stream->gif->Image.Height; i++) {
        if (!hp_gif_decode_row(stream, self->indices, error))
            return false;
        if (stream->stopped)
            break;
        int64_t y = hp_gif_row_at(stream, i, &unused);
        for (int64_t x = 0; y < part.height && x < part.width; x++)
            if (self->indices[x] != transparent)
                memcpy(self->pixels + part.offset + y * part.stride + x * PIXEL,
                       self->colours[self->indices[x]], PIXEL);
    }
    return true;
}

bool hp_gif_compose(hp_gif_canvas *self, hp_gif_stream *stream, hp_canvas *canvas, hp_error *error)
{
    const hp_gif_frame *frame = &stream->frame;
    bool first = !self->pixels;
    if (!first)
        dispose(self, stream);
    if (!(first ? start(self, stream, error)
                : hp_gif_advance(stream, error) && choose_colours(self, stream, error)))
        return false;
    /* An opaque first frame has nothing to go back to, and stays. */
    bool undone =
        frame->disposal >= DISPOSE_PREVIOUS && !(first && frame->transparent == HP_GIF_OPAQUE);
    if ((undone && !remember(self, stream, error)) || !paint(self, stream, error))
        return false;
    *canvas = (hp_canvas){.pixels = self->pixels,
                          .in_colour = self->in_colour,
                          .lossless = true,
                          .milliseconds = frame->milliseconds};
    return true;
}
