#include "codecs/gif/module/gif_stream.h"

#include <string.h>

#include "core/sizes.h"

/* giflib asks for at most a palette at a time, and mostly for far less. */
static int supply(GifFileType *gif, GifByteType *to, int wanted)
{
    hp_gif_stream *stream = gif->UserData;
    if (stream->position + wanted > stream->buffer_end) {
        int64_t got = hp_input_read(stream->input, stream->position, stream->buffer,
                                    HP_GIF_BUFFER_BYTES, &stream->read_error);
        stream->read_failed |= got < 0;
        stream->ran_out |= got >= 0 && got < wanted;
        stream->buffer_start = stream->position;
        stream->buffer_end = stream->position + hp_max(got, 0);
    }
    int64_t count = hp_min(wanted, stream->buffer_end - stream->position);
    memcpy(to, stream->buffer + (stream->position - stream->buffer_start), count);
    stream->position += count;
    return (int)count;
}

bool hp_gif_fail(const hp_gif_stream *stream, hp_error *error)
{
    if (stream->read_failed) {
        *error = stream->read_error;
        return false;
    }
    if (stream->ran_out)
        return hp_input_truncated(error);
    /* Nothing else keeps giflib from opening a file that has the signature. */
    if (!stream->gif || stream->gif->Error == D_GIF_ERR_NOT_ENOUGH_MEM)
        return hp_fail_memory(error, "out of memory decoding it");
    return hp_fail(error, "its GIF data is corrupt; copy or download it again");
}

static bool read_extension(hp_gif_stream *stream)
{
    int code;
    GifByteType *block; /* its length comes first */
    GraphicsControlBlock control;
    if (!DGifGetExtension(stream->gif, &code, &block))
        return false;
    if (code == GRAPHICS_EXT_FUNC_CODE && block && DGifExtensionToGCB(*block, block + 1, &control))
        stream->transparent = control.TransparentColor;
    while (block)
        if (!DGifGetExtensionNext(stream->gif, &block))
            return false;
    return true;
}

/* Passes over extensions, and stray bytes as other decoders do. Returns the next record, which is
 * undefined on failure. */
static GifRecordType find_frame(hp_gif_stream *stream)
{
    for (;;) {
        GifRecordType record = UNDEFINED_RECORD_TYPE;
        if (!DGifGetRecordType(stream->gif, &record) && (stream->ran_out || stream->read_failed))
            return UNDEFINED_RECORD_TYPE;
        if (record == IMAGE_DESC_RECORD_TYPE || record == TERMINATE_RECORD_TYPE)
            return record;
        if (record == EXTENSION_RECORD_TYPE && !read_extension(stream))
            return UNDEFINED_RECORD_TYPE;
    }
}

bool hp_gif_open(hp_gif_stream *stream, hp_input *input, hp_error *error)
{
    *stream = (hp_gif_stream){.transparent = NO_TRANSPARENT_COLOR, .input = input};
    stream->gif = DGifOpen(stream, supply, NULL);
    GifRecordType record = stream->gif ? find_frame(stream) : UNDEFINED_RECORD_TYPE;
    if (record == TERMINATE_RECORD_TYPE)
        return hp_fail(error, "the GIF holds no frame");
    bool ok = record == IMAGE_DESC_RECORD_TYPE && DGifGetImageDesc(stream->gif) &&
              !stream->ran_out && stream->gif->Image.Width && stream->gif->Image.Height;
    return ok || hp_gif_fail(stream, error);
}

void hp_gif_close(hp_gif_stream *stream)
{
    if (stream->gif)
        DGifCloseFile(stream->gif, NULL);
    stream->gif = NULL;
}

bool hp_gif_look_ahead(hp_gif_stream *stream, bool *cut, bool *more, hp_error *error)
{
    GifByteType *block;
    do
        *cut = !DGifGetCodeNext(stream->gif, &block);
    while (!*cut && block);
    *more = !*cut && find_frame(stream) == IMAGE_DESC_RECORD_TYPE;
    return !stream->read_failed || hp_gif_fail(stream, error);
}
