#include "codecs/frames.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "codecs/table.h"
#include "io/descriptor.h"

/* A tiny frame may be shorter than a signature can be, so this waits only while it is in doubt. */
static const hp_codec *next_format(hp_input *input, hp_error *error)
{
    for (int64_t had = 0;;) {
        const uint8_t *unused;
        int64_t more = hp_input_peek(input, had, &unused, error);
        if (more < 0)
            return NULL;
        had = hp_min(had + more, HP_SIGNATURE_BYTES);
        const hp_codec *format = hp_codec_of_head(input->held, had, error);
        if ((format && format->measure) || more == 0 || had == HP_SIGNATURE_BYTES)
            return format;
    }
}

static const hp_codec *first_format(hp_input *input, hp_error *error)
{
    if (!input->regular)
        return next_format(input, error);
    uint8_t head[HP_SIGNATURE_BYTES];
    int64_t bytes = hp_input_read(input, 0, head, sizeof head, error);
    return bytes < 0 ? NULL : hp_codec_of_head(head, bytes, error);
}

bool hp_frames_start(hp_frames *frames, hp_source source, const hp_read_options *options,
                     hp_error *error)
{
    *frames = (hp_frames){.source = source};
    hp_input *input = &frames->input;
    if (!hp_input_open(input, source, error))
        return false;
    hp_descriptor_widen(input->fd);
    frames->size = input->size;
    const hp_codec *format = first_format(input, error);
    if (!format)
        return false;
    if (format->measure) {
        input->regular = false; /* a file is then read in order too */
        return true;
    }
    frames->whole = format;
    if (!hp_frames_source_again(input, &frames->source, error))
        return false;
    return !format->image || format->find_page ||
           hp_animation_open(&frames->animation, frames->source, options, error);
}

bool hp_frames_source_again(hp_input *input, hp_source *source, hp_error *error)
{
    if (input->regular)
        return true;
    int64_t size = hp_input_size(input, INT64_MAX, error);
    *source = (hp_source){.bytes = input->held, .size = size, .replaced = source->replaced};
    return size >= 0;
}

void hp_frames_stop(hp_frames *frames)
{
    if (frames->input.fd >= 0)
        close(frames->input.fd);
    frames->input.fd = -1;
    hp_animation_stop(frames->animation);
}

void hp_frames_close(hp_frames *frames)
{
    hp_animation_close(frames->animation);
    frames->animation = NULL;
    hp_input_close(&frames->input);
}

/* Cameras pad their JPEGs with zeros, and text ends in blanks. Returns whether anything else
 * follows, or -1 on failure. */
static int skip_padding(hp_frames *frames, hp_error *error)
{
    for (;;) {
        const uint8_t *bytes;
        int64_t got = hp_input_peek(&frames->input, 0, &bytes, error), padding = 0;
        if (got <= 0)
            return (int)got;
        while (padding < got && (bytes[padding] == 0 || isspace(bytes[padding])))
            padding++;
        if (padding == 0)
            return 1;
        uint8_t *taken = hp_input_take(&frames->input, padding, error);
        if (!taken)
            return -1;
        free(taken);
        frames->done += padding;
    }
}

static bool cut_frame(hp_frames *frames, hp_frame *frame, hp_error *error)
{
    hp_input *input = &frames->input;
    const hp_codec *format = next_format(input, error);
    if (!format)
        return false;
    if (!format->measure)
        return hp_fail(error, "a %s cannot follow another picture; give it a file of its own",
                       format->title);
    int64_t bytes = format->measure(input, HP_MAX_FRAME_BYTES, error);
    if (bytes > HP_MAX_FRAME_BYTES)
        return hp_fail(error,
                       "it is over the limit of %d GiB for a frame; give it a file of its "
                       "own, without --frames",
                       (int)(HP_MAX_FRAME_BYTES >> 30));
    if (bytes < 0 || (bytes = hp_input_size(input, bytes, error)) < 0 ||
        !(frame->owned = hp_input_take(input, bytes, error)))
        return false;
    frame->format = format;
    frame->source = (hp_source){.bytes = frame->owned, .size = bytes};
    frames->done += bytes;
    if (frames->size)
        frame->progress = (double)frames->done / (double)hp_max(frames->size, frames->done);
    return true;
}

/* A file without pages is one frame. */
static bool turn_page(hp_frames *frames, hp_frame *frame, hp_error *error)
{
    const hp_codec *format = frames->whole;
    int64_t *page = &frames->source.page;
    if (format->find_page && (*page = format->find_page(&frames->input, *page, error)) < 0)
        return false;
    if (*page && *page == frames->landmark)
        return hp_fail(error, "the %s is corrupt (its pages lead in a circle); export it again",
                       format->title);
    if ((frames->count & (frames->count - 1)) == 0) /* Brent's method for finding a cycle */
        frames->landmark = *page;
    if (*page || frames->count == 0)
        *frame = (hp_frame){format, frames->source};
    if (frames->size)
        frame->progress = (double)*page / (double)frames->size;
    return true;
}

static bool compose_frame(hp_frames *frames, hp_frame *frame, hp_error *error)
{
    int64_t count = hp_animation_frames(frames->animation);
    if (frames->count == count)
        return true;
    hp_decoded_frame *decoded = hp_animation_next(frames->animation, frames->whole, error);
    if (!decoded)
        return false;
    *frame = (hp_frame){frames->whole,
                        {.frame = decoded, .replaced = frames->source.replaced},
                        (uint8_t *)decoded,
                        (double)frames->count / (double)count};
    return true;
}

bool hp_frames_next(hp_frames *frames, hp_frame *frame, hp_error *error)
{
    *frame = (hp_frame){0};
    if (frames->whole) {
        if (!(frames->animation ? compose_frame : turn_page)(frames, frame, error))
            return false;
    } else {
        int more = skip_padding(frames, error);
        if (more < 0 || (more && !cut_frame(frames, frame, error)))
            return false;
    }
    frames->count += frame->format != NULL;
    return true;
}
