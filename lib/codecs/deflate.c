#include "codecs/deflate.h"

#include <string.h>

/* When ISA-L starts with no history, its x86 code hashes the stream's address in place of the
 * third byte, and the matches that it finds then differ from run to run. So the first byte goes
 * into a stored block of its own, and serves as the history for the rest. */
int64_t hp_deflate(hp_deflater *deflater, uint8_t *raw, int64_t bytes, bool last, uint8_t *to,
                   int64_t room)
{
    const uint8_t stored[] = {0, 1, 0, 0xfe, 0xff, raw[0]}; /* type, length, ~length, data */
    if (room <= (int64_t)sizeof stored)
        return 0;
    memcpy(to, stored, sizeof stored);
    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = deflater->level_memory;
    stream->level_buf_size = sizeof deflater->level_memory;
    stream->next_in = raw + 1;
    stream->avail_in = (uint32_t)bytes - 1;
    stream->next_out = to + sizeof stored;
    stream->avail_out = (uint32_t)(room - sizeof stored);
    stream->flush = last ? NO_FLUSH : SYNC_FLUSH;
    stream->end_of_stream = last;
    bool done = isal_deflate_set_dict(stream, raw, 1) == COMP_OK && isal_deflate(stream) == COMP_OK;
    return done && stream->avail_in == 0 && stream->avail_out > 0 ? stream->next_out - to : 0;
}
