#include "codecs/png/png_inflate.h"

#include <string.h>

#include "core/sizes.h"

static bool wants_more(const hp_inflater *inflater)
{
    return !inflater->ended && !inflater->damaged && inflater->bytes < inflater->room;
}

bool hp_inflater_feed(hp_inflater *inflater, hp_input *input, int64_t at, int64_t bytes,
                      hp_error *error)
{
    z_stream *stream = &inflater->stream;
    uint8_t *in = inflater->in, *out = inflater->out;
    int status = stream->state ? Z_OK : inflateInit(stream);
    for (int64_t end = at + bytes; status == Z_OK && at < end && wants_more(inflater);) {
        stream->next_in = in;
        stream->avail_in = (uInt)hp_min(end - at, sizeof inflater->in);
        if (!hp_input_read_all(input, at, in, stream->avail_in, error))
            return false;
        at += stream->avail_in;
        do {
            stream->next_out = out;
            stream->avail_out = sizeof inflater->out;
            status = inflate(stream, Z_NO_FLUSH);
            status = status == Z_BUF_ERROR ? Z_OK : status; /* it only needs more input */
            int64_t made = hp_min(stream->next_out - out, inflater->room - inflater->bytes);
            if (inflater->to)
                memcpy(inflater->to + inflater->bytes, out, made);
            inflater->bytes += made;
            inflater->ended = status == Z_STREAM_END;
            inflater->damaged = status != Z_OK && !inflater->ended;
        } while (stream->avail_out == 0 && wants_more(inflater));
    }
    return status != Z_MEM_ERROR || hp_fail_memory(error, "out of memory decoding it");
}

void hp_inflater_close(hp_inflater *inflater)
{
    inflateEnd(&inflater->stream);
}

bool hp_inflate_piece(hp_input *input, int64_t at, int64_t bytes, int64_t limit, hp_arena *arena,
                      const uint8_t **data, int64_t *size, hp_error *error)
{
    hp_inflater inflater = {.room = limit + 1}; /* the first pass only measures */
    bool ok = hp_inflater_feed(&inflater, input, at, bytes, error);
    hp_inflater_close(&inflater);
    *data = NULL;
    *size = inflater.bytes;
    if (!ok || !inflater.ended || *size == 0 || *size > limit)
        return ok;
    memset(&inflater, 0, sizeof inflater);
    *data = inflater.to = hp_arena_zeroed(arena, *size, 1, error);
    inflater.room = *size;
    ok = inflater.to && hp_inflater_feed(&inflater, input, at, bytes, error);
    hp_inflater_close(&inflater);
    return ok;
}
