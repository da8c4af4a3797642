#include "codecs/jpeg/jpeg_source.h"

#include <string.h>

#include "core/sizes.h"

/* libjpeg-turbo takes its fast path, which lets bad Huffman codes pass, from 512 bytes up. */
enum { SMALL_READ_BYTES = 500 };

/* Brings the counts of zeros up to `end`. In a scan, FF 00 stands for the byte FF. */
static void count_zeros(hp_jpeg_source *source, const uint8_t *end)
{
    const uint8_t *at = source->counted;
    while (at < end) {
        if (source->after_ff) {
            uint8_t code = *at++;
            if (code == 0xff)
                continue;
            source->padding += code ? source->zeros : 0;
            source->zeros = 0;
            source->after_ff = false;
            continue;
        }
        const uint8_t *ff = memchr(at, 0xff, end - at), *stop = ff ? ff : end, *run = stop;
        while (run > at && run[-1] == 0)
            run--;
        source->zeros = (run == at ? source->zeros : 0) + (stop - run);
        source->after_ff = ff;
        at = ff ? ff + 1 : end;
    }
    source->counted = at;
}

static uint8_t *first_byte(hp_jpeg_source *source)
{
    return source->buffer + HP_JPEG_MARKER_BYTES;
}

static void refill(hp_jpeg_source *source)
{
    struct jpeg_source_mgr *manager = &source->manager;
    hp_error *error = source->guard->error;
    const uint8_t *bytes = first_byte(source);
    int64_t got = 0;
    if (!source->exhausted) {
        count_zeros(source, manager->next_input_byte + manager->bytes_in_buffer);
        if (source->held_back > 0)
            bytes = manager->next_input_byte + manager->bytes_in_buffer;
        else
            source->held_back =
                hp_input_read(source->input, source->offset, first_byte(source),
                              hp_min(HP_JPEG_BUFFER_BYTES, source->end - source->offset), error);
        got = source->small_reads ? hp_min(source->held_back, SMALL_READ_BYTES) : source->held_back;
        source->held_back -= got;
    }
    if (got == 0 && source->in_header)
        (void)hp_input_truncated(error);
    if (got < 0 || (got == 0 && source->in_header))
        longjmp(source->guard->escape, 1);
    source->offset += got;
    source->counted = manager->next_input_byte = bytes;
    manager->bytes_in_buffer = got;
    if (got == 0) {
        source->exhausted = true;
        hp_jpeg_source_put_back(source, JPEG_EOI);
    }
}

static boolean fill_buffer(j_decompress_ptr codec)
{
    refill((hp_jpeg_source *)codec->src);
    return TRUE;
}

static void skip_bytes(j_decompress_ptr codec, long bytes)
{
    hp_jpeg_source *source = (hp_jpeg_source *)codec->src;
    struct jpeg_source_mgr *manager = &source->manager;
    for (; !source->exhausted && bytes > (long)manager->bytes_in_buffer; refill(source))
        bytes -= (long)manager->bytes_in_buffer;
    if (!source->exhausted && bytes > 0) {
        manager->next_input_byte += bytes;
        manager->bytes_in_buffer -= bytes;
    }
}

static void do_nothing(j_decompress_ptr codec)
{
    (void)codec;
}

void hp_jpeg_source_attach(hp_jpeg_source *source, j_decompress_ptr codec, hp_input *input,
                           hp_jpeg_guard *guard)
{
    memset(source, 0, offsetof(hp_jpeg_source, buffer));
    source->manager = (struct jpeg_source_mgr){.next_input_byte = first_byte(source),
                                               .init_source = do_nothing,
                                               .fill_input_buffer = fill_buffer,
                                               .skip_input_data = skip_bytes,
                                               .resync_to_restart = jpeg_resync_to_restart,
                                               .term_source = do_nothing};
    source->input = input;
    source->guard = guard;
    source->in_header = true;
    source->end = INT64_MAX;
    source->counted = first_byte(source);
    codec->src = &source->manager;
}

void hp_jpeg_source_splice(hp_jpeg_source *source, const uint8_t *bytes, int count, hp_range part)
{
    memcpy(first_byte(source), bytes, count);
    source->manager.bytes_in_buffer = count;
    source->offset = part.first;
    source->end = part.end;
    source->in_header = false;
}

int64_t hp_jpeg_source_position(const hp_jpeg_source *source)
{
    return source->offset - (int64_t)source->manager.bytes_in_buffer;
}

void hp_jpeg_source_begin_scans(hp_jpeg_source *source, int64_t end)
{
    int64_t excess = hp_max(source->offset - end, 0);
    source->manager.bytes_in_buffer -= excess;
    source->offset -= excess;
    source->held_back = hp_min(source->held_back, end - source->offset);
    source->end = end;
    source->in_header = false;
    (void)hp_jpeg_source_take_padding(source);
}

int hp_jpeg_source_byte(hp_jpeg_source *source)
{
    if (source->manager.bytes_in_buffer == 0)
        refill(source);
    if (source->exhausted)
        return -1;
    source->manager.bytes_in_buffer--;
    return *source->manager.next_input_byte++;
}

int hp_jpeg_source_next_marker(hp_jpeg_source *source, bool *stray)
{
    for (int before = 0, byte; (byte = hp_jpeg_source_byte(source)) >= 0; before = byte) {
        if (byte == 0xff)
            continue;
        if (before == 0xff && byte != 0)
            return byte;
        *stray |= before == 0xff || byte != 0;
    }
    return -1;
}

void hp_jpeg_source_put_back(hp_jpeg_source *source, int marker)
{
    struct jpeg_source_mgr *manager = &source->manager;
    count_zeros(source, manager->next_input_byte);
    int64_t at = hp_max(manager->next_input_byte - source->buffer - HP_JPEG_MARKER_BYTES, 0);
    source->buffer[at] = 0xff;
    source->buffer[at + 1] = (uint8_t)marker;
    manager->bytes_in_buffer += manager->next_input_byte - (source->buffer + at);
    manager->next_input_byte = source->buffer + at;
}

int64_t hp_jpeg_source_zeros(hp_jpeg_source *source)
{
    count_zeros(source, source->manager.next_input_byte);
    return source->zeros;
}

int64_t hp_jpeg_source_take_padding(hp_jpeg_source *source)
{
    int64_t zeros = hp_jpeg_source_zeros(source), padding = source->padding + zeros;
    source->zeros = source->padding = 0;
    return padding;
}
