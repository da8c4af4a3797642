#include "codecs/exr/module/exr_zip.h"

#include <endian.h>
#include <string.h>

#include "codecs/deflate.h"

typedef struct {
    union {
        hp_deflater deflater;
        struct inflate_state inflater;
    };
    uint8_t differences[];
} zip_scratch;

int64_t hp_exr_zip_scratch_bytes(int64_t bytes)
{
    return (int64_t)sizeof(zip_scratch) + bytes;
}

/* A difference is stored plus 128, so the first byte is its difference from that. */
static void take_differences(const uint8_t *restrict data, int64_t pairs, uint8_t *restrict to)
{
    to[0] = data[0];
    to[pairs] = (uint8_t)(data[1] - data[2 * pairs - 2] + 128);
    for (int64_t i = 1; i < pairs; i++) {
        to[i] = (uint8_t)(data[2 * i] - data[2 * i - 2] + 128);
        to[pairs + i] = (uint8_t)(data[2 * i + 1] - data[2 * i - 1] + 128);
    }
}

static void add_differences(const uint8_t *restrict from, int64_t pairs, uint8_t *restrict data)
{
    uint8_t even = 128, odd = 128;
    for (int64_t i = 0; i < pairs; i++) /* the odd bytes go on from the last even one */
        odd += from[i] - 128;
    for (int64_t i = 0; i < pairs; i++) {
        data[2 * i] = even += from[i] - 128;
        data[2 * i + 1] = odd += from[pairs + i] - 128;
    }
}

int64_t hp_exr_zip(uint8_t *data, int64_t bytes, void *scratch_memory)
{
    static const uint8_t zlib_header[] = {0x78, 0x01};
    zip_scratch *scratch = scratch_memory;
    take_differences(data, bytes / 2, scratch->differences);
    uint32_t checksum = htobe32(isal_adler32(1, scratch->differences, bytes));
    int64_t frame_bytes = sizeof zlib_header + sizeof checksum;
    int64_t made = hp_deflate(&scratch->deflater, scratch->differences, bytes, true,
                              data + sizeof zlib_header, bytes - frame_bytes - 1);
    if (!made) {
        add_differences(scratch->differences, bytes / 2, data);
        return bytes;
    }
    memcpy(data, zlib_header, sizeof zlib_header);
    memcpy(data + sizeof zlib_header + made, &checksum, sizeof checksum);
    return made + frame_bytes;
}

bool hp_exr_inflates(const uint8_t *data, int64_t packed_bytes, int64_t bytes, void *scratch_memory)
{
    zip_scratch *scratch = scratch_memory;
    struct inflate_state *inflater = &scratch->inflater;
    isal_inflate_init(inflater);
    inflater->crc_flag = ISAL_ZLIB;
    inflater->next_in = (uint8_t *)data;
    inflater->avail_in = (uint32_t)packed_bytes;
    inflater->next_out = scratch->differences;
    inflater->avail_out = (uint32_t)bytes;
    return isal_inflate_stateless(inflater) == ISAL_DECOMP_OK && !inflater->avail_out;
}

bool hp_exr_unzip(uint8_t *data, int64_t packed_bytes, int64_t bytes, void *scratch)
{
    if (!hp_exr_inflates(data, packed_bytes, bytes, scratch))
        return false;
    add_differences(((zip_scratch *)scratch)->differences, bytes / 2, data);
    return true;
}

bool hp_exr_expand_runs(uint8_t *data, int64_t packed_bytes, int64_t bytes, void *scratch)
{
    uint8_t *differences = ((zip_scratch *)scratch)->differences;
    int64_t made = 0;
    for (int64_t at = 0; at < packed_bytes;) {
        /* A count from 128 up is of bytes as they are, and a lower one is of repeats. */
        int count = data[at++];
        int64_t length = count >= 128 ? 256 - count : count + 1, used = count >= 128 ? length : 1;
        if (used > packed_bytes - at || length > bytes - made)
            return false;
        if (count >= 128)
            memcpy(differences + made, data + at, length);
        else
            memset(differences + made, data[at], length);
        at += used;
        made += length;
    }
    if (made == bytes)
        add_differences(differences, bytes / 2, data);
    return made == bytes;
}
