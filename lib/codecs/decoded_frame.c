#include "codecs/decoded_frame.h"

#include <stdlib.h>
#include <string.h>

struct hp_decoded_frame {
    const hp_codec *format;
    hp_shape shape;
    bool lossless;
    hp_description description;
    hp_warnings warnings;
    uint8_t samples[]; /* interleaved */
};

HP_INLINE void pack(uint8_t *to, const uint8_t *from, int64_t pixels, int colours, bool alpha)
{
    for (int64_t i = 0; i < pixels; i++, from += 4, to += colours + alpha) {
        memcpy(to, from, colours);
        if (alpha)
            to[colours] = from[3];
    }
}

hp_decoded_frame *hp_decoded_frame_of(const hp_reader *reader, const hp_canvas *canvas,
                                      const hp_codec *format, hp_error *error)
{
    bool alpha = reader->description.alpha;
    hp_shape shape = reader->tensor.shape;
    shape.c = (canvas->in_colour ? 3 : 1) + alpha;
    hp_decoded_frame *frame = malloc(sizeof *frame + hp_shape_count(&shape));
    if (!frame) {
        (void)hp_fail_memory(error, "out of memory holding a frame");
        return NULL;
    }
    *frame =
        (hp_decoded_frame){format, shape, canvas->lossless, reader->description, *reader->warnings};
    frame->description.playback.milliseconds = canvas->milliseconds;
    if (canvas->in_colour)
        pack(frame->samples, canvas->pixels, shape.w * shape.h, 3, alpha);
    else
        pack(frame->samples, canvas->pixels, shape.w * shape.h, 1, alpha);
    return frame;
}

static bool read_rows(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error)
{
    (void)error;
    const hp_decoded_frame *frame = reader->state;
    int64_t bytes = hp_tensor_row_bytes(&reader->tensor);
    for (int64_t y = rows.first; y < rows.end; y++)
        memcpy(hp_view_row(view, 0, y), frame->samples + y * bytes, bytes);
    return true;
}

bool hp_decoded_frame_open(hp_reader *reader, const hp_decoded_frame *frame, hp_error *error)
{
    reader->format = frame->format;
    reader->lossless = frame->lossless;
    reader->description = frame->description;
    reader->state = (void *)frame;
    reader->read = read_rows;
    hp_warnings_add(reader->warnings, &frame->warnings);
    return hp_reader_set_image(reader, frame->shape.w, frame->shape.h, (int)frame->shape.c, HP_U8,
                               error);
}
