#include "codecs/animation.h"

#include <inttypes.h>
#include <stdlib.h>

#include "codecs/open.h"

struct hp_animation {
    hp_reader reader;
    hp_arena arena; /* the reader's */
    hp_arena kept;  /* for the description, which the frames share */
    hp_warnings warnings;
    hp_canvas canvas;
};

/* A frame of a dozen bytes costs the work of a whole canvas. Real animations stay far below this
 * many pixels for each byte, even of a screen on which nothing happens. */
static bool check_claim(hp_reader *reader, hp_error *error)
{
    enum { PIXELS_PER_BYTE = 1 << 18 };
    hp_shape shape = reader->tensor.shape;
    int64_t most = reader->options.max_claimed_pixels;
    int64_t size = hp_input_size(&reader->input, INT64_MAX, error);
    if (size < 0)
        return false;
    return !most ||
           hp_mul(reader->pictures, shape.w * shape.h) <= most + hp_mul(size, PIXELS_PER_BYTE) ||
           hp_fail(error,
                   "it claims %" PRId64 " frames of %" PRId64 "x%" PRId64 " in only %" PRId64
                   " bytes; if that is right, add --max-pixels %" PRId64,
                   reader->pictures, shape.w, shape.h, size, reader->options.max_pixels);
}

bool hp_animation_open(hp_animation **animation, hp_source source, const hp_read_options *options,
                       hp_error *error)
{
    hp_animation *self = *animation = calloc(1, sizeof *self);
    if (!self)
        return hp_fail_memory(error, "out of memory opening it");
    hp_read_options plain = *options;
    plain.to_srgb = false; /* the reader of each frame does that */
    hp_reader *reader = &self->reader;
    bool opened = hp_reader_open(reader, source, &plain, &self->arena, &self->warnings, error);
    if (opened && reader->compose)
        return check_claim(reader, error) &&
               hp_description_detach(&reader->description, &self->kept, error);
    hp_animation_close(self);
    *animation = NULL;
    return opened || !error->out_of_memory;
}

int64_t hp_animation_frames(const hp_animation *animation)
{
    return animation->reader.pictures;
}

hp_decoded_frame *hp_animation_next(hp_animation *animation, const hp_codec *format,
                                    hp_error *error)
{
    hp_reader *reader = &animation->reader;
    if (!reader->compose(reader, &animation->canvas, error))
        return NULL;
    hp_decoded_frame *frame = hp_decoded_frame_of(reader, &animation->canvas, format, error);
    animation->warnings.count = 0; /* the frame has its own copy */
    return frame;
}

void hp_animation_stop(hp_animation *animation)
{
    if (!animation)
        return;
    hp_reader_close(&animation->reader);
    hp_arena_free(&animation->arena);
}

void hp_animation_close(hp_animation *animation)
{
    hp_animation_stop(animation);
    if (animation)
        hp_arena_free(&animation->kept);
    free(animation);
}
