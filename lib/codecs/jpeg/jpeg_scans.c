#include "codecs/jpeg/jpeg_scans.h"

#include <string.h>

enum {
    BUFFER_BYTES = 32 << 10,
    MAX_SCANS = 500, /* each is a pass over the whole image; encoders write about ten */
};

/* Counts the scans, and moves `at` past the marker that ends the image, to one that starts another,
 * or to the input's end. If the input ends inside a segment, or goes on only with zeros, sets
 * `cut_at` to its start. */
static bool skim_scans(hp_input *input, int64_t *at, int64_t *cut_at, hp_error *error)
{
    hp_range last_segment = {0, 0};
    int64_t nonzero_end = 0;
    for (int scans = 1;;) {
        uint8_t bytes[BUFFER_BYTES];
        int64_t got = hp_input_read(input, *at, bytes, sizeof bytes, error), i = 0;
        if (got < 0)
            return false;
        int64_t nonzero = got;
        while (nonzero > 0 && bytes[nonzero - 1] == 0)
            nonzero--;
        if (nonzero > 0)
            nonzero_end = *at + nonzero;
        if (got < 2) {
            if (last_segment.end > nonzero_end)
                *cut_at = last_segment.first;
            *at = hp_input_size(input, *at + got, error);
            return *at >= 0;
        }
        int64_t end = got == sizeof bytes ? got - 3 : got - 1;
        for (const uint8_t *mark; i < end && (mark = memchr(bytes + i, 0xff, end - i));) {
            i = mark - bytes;
            if (mark[1] == JPEG_EOI || mark[1] == HP_JPEG_START_MARKER) {
                *at += mark[1] == JPEG_EOI ? i + 2 : i;
                return true;
            }
            if (mark[1] == HP_JPEG_SCAN_MARKER && ++scans > MAX_SCANS)
                return hp_fail(error, "the JPEG has over the limit of %d scans; encode it again",
                               MAX_SCANS);
            if (mark[1] < 0xc0 || mark[1] == 0xff || (mark[1] >= JPEG_RST0 && mark[1] < JPEG_EOI)) {
                i++; /* it has no length */
                continue;
            }
            int64_t length = 2 + hp_max(i + 3 < got ? mark[2] << 8 | mark[3] : 0, 2);
            last_segment = (hp_range){*at + i, *at + i + length};
            i += length;
        }
        *at += hp_max(i, end);
    }
}

bool hp_jpeg_check_scans(hp_reader *reader, j_decompress_ptr codec, int64_t at, int64_t *end,
                         hp_error *error)
{
    /* Huffman coding spends at least a bit on each block; arithmetic coding may spend none. */
    const jpeg_component_info *first = &codec->comp_info[0];
    int64_t blocks = (int64_t)first->width_in_blocks * first->height_in_blocks;
    int64_t least = at + (codec->arith_code ? 0 : blocks / 8), reached = at;
    *end = INT64_MAX;
    if (codec->arith_code && !hp_reader_check_claim(reader, error))
        return false;
    /* A file of several scans is decoded whole, into memory, before its first row. Skimming it
     * refuses a bad one before that cost. */
    if (!jpeg_has_multiple_scans(codec))
        reached = hp_input_size(&reader->input, least, error);
    else if (!skim_scans(&reader->input, &reached, end, error))
        return false;
    return reached >= least || (reached >= 0 && hp_reader_accept_cut(reader, HP_TRUNCATED, error) &&
                                hp_reader_check_claim(reader, error));
}

bool hp_jpeg_find_end(hp_input *input, int64_t at, int64_t *end, hp_error *error)
{
    int64_t unused;
    *end = at;
    return skim_scans(input, end, &unused, error);
}
