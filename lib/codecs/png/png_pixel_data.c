#include "codecs/png/png_pixel_data.h"

#include <isa-l/crc.h>
#include <png.h>

#include "codecs/png/png_read_metadata.h"

/* Between the data of two chunks lie a checksum, a length and a name. */
enum { FIELD_BYTES = HP_PNG_FIELD_BYTES, JOINT_BYTES = 3 * FIELD_BYTES };

static void start_chunk(hp_png_pixel_data *data, const uint8_t *head)
{
    data->left = png_get_uint_32(head);
    data->crc = crc32_gzip_refl(0, head + FIELD_BYTES, FIELD_BYTES);
    data->unread.first += 2 * (int64_t)FIELD_BYTES;
}

static bool has_unread(const hp_png_pixel_data *data)
{
    return !data->doubtful && data->unread.first < data->unread.end;
}

/* Joins the data of several chunks, since ISA-L copies its history at every call. Each read brings
 * the joint that may follow, which the next overwrites. IEND ensures that the last has one. */
static bool gather(hp_png_pixel_data *data, hp_error *error)
{
    uint8_t *to = data->gathered, *end = to + sizeof data->gathered - JOINT_BYTES;
    while (to < end && has_unread(data)) {
        int64_t bytes = hp_min(data->left, end - to);
        if (!hp_input_read_all(data->input, data->unread.first, to, bytes + JOINT_BYTES, error))
            return false;
        data->crc = crc32_gzip_refl(data->crc, to, bytes);
        data->unread.first += bytes;
        data->left -= bytes;
        to += bytes;
        if (data->left == 0) {
            data->doubtful = data->crc != png_get_uint_32(to);
            data->unread.first += FIELD_BYTES;
            start_chunk(data, to + FIELD_BYTES);
        }
    }
    data->inflater.next_in = data->gathered;
    data->inflater.avail_in = (uint32_t)(to - data->gathered);
    return true;
}

/* zlib may refuse a match from beyond the window that a stream declares, and ISA-L never does. */
static bool has_full_window(uint8_t first_byte, int64_t total)
{
    int bits = 8 + (first_byte >> 4);
    return bits == ISAL_DEF_MAX_HIST_BITS || (bits < ISAL_DEF_MAX_HIST_BITS && total <= 1 << bits);
}

bool hp_png_pixel_data_open(hp_png_pixel_data *data, hp_input *input, hp_range chunks,
                            int64_t total, hp_error *error)
{
    uint8_t head[2 * FIELD_BYTES];
    if (!hp_input_read_all(input, chunks.first, head, sizeof head, error))
        return false;
    data->doubtful = false;
    data->input = input;
    data->unread = chunks;
    start_chunk(data, head);
    isal_inflate_init(&data->inflater);
    data->inflater.crc_flag = ISAL_ZLIB;
    if (!gather(data, error))
        return false;
    data->doubtful |= !has_full_window(data->gathered[0], total);
    return true;
}

/* Inflates until `bytes` are made or the stream ends. */
static bool inflate_up_to(hp_png_pixel_data *data, uint8_t *to, int64_t bytes, hp_error *error)
{
    struct inflate_state *inflater = &data->inflater;
    inflater->next_out = to;
    inflater->avail_out = (uint32_t)bytes;
    while (!data->doubtful && inflater->avail_out && inflater->block_state != ISAL_BLOCK_FINISH) {
        if (!inflater->avail_in && !gather(data, error))
            return false;
        uint32_t in = inflater->avail_in, out = inflater->avail_out;
        data->doubtful |= isal_inflate(inflater) != ISAL_DECOMP_OK;
        data->doubtful |= inflater->avail_in == in && inflater->avail_out == out &&
                          inflater->block_state != ISAL_BLOCK_FINISH;
    }
    return true;
}

bool hp_png_pixel_data_read(hp_png_pixel_data *data, uint8_t *to, int64_t bytes, hp_error *error)
{
    bool ok = inflate_up_to(data, to, bytes, error);
    data->doubtful |= data->inflater.avail_out > 0;
    return ok;
}

bool hp_png_pixel_data_finish(hp_png_pixel_data *data, hp_error *error)
{
    uint8_t surplus;
    bool ok = inflate_up_to(data, &surplus, 1, error);
    data->doubtful |= data->inflater.avail_out == 0;
    while (ok && has_unread(data))
        ok = gather(data, error);
    return ok;
}
