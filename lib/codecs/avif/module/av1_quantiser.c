/* The syntax and the names in comments are those of the AV1 specification, 5.3, 5.5 and 5.9. */
#include "codecs/avif/module/av1_quantiser.h"

#include "codecs/take.h"

enum { UNKNOWN = 1, BY_FRAME = 2 };

typedef struct {
    hp_bytes data;
    int64_t used;
} bit_reader;

/* What the sequence header says about the fields that a frame's has. */
typedef struct {
    bool reduced, superres;
    uint32_t screen_tools, integer_motion; /* 0, 1 or BY_FRAME */
    uint32_t order_bits, block_side;
    int64_t sides[2];
} sequence;

static uint32_t take(bit_reader *from, uint32_t bits)
{
    uint32_t number = 0;
    for (; bits > 0; bits--, from->used++) {
        int byte = from->used / 8 < from->data.size ? from->data.data[from->used / 8] : 0;
        number = number << 1 | (byte >> (7 - from->used % 8) & 1);
    }
    return number;
}

static bool read_sequence(bit_reader from, sequence *header)
{
    take(&from, 4); /* seq_profile, still_picture */
    bool full = !take(&from, 1);
    *header = (sequence){!full, .screen_tools = BY_FRAME, .integer_motion = BY_FRAME};
    if (full && take(&from, 1)) /* timing_info_present_flag */
        return false;
    bool delays = full && take(&from, 1);
    for (uint32_t points = full ? take(&from, 5) + 1 : 1; points > 0; points--) {
        take(&from, full ? 12 : 0);
        if (take(&from, 5) > 7 && full) /* seq_level_idx */
            take(&from, 1);
        if (delays && take(&from, 1))
            take(&from, 4);
    }
    uint32_t side_bits = take(&from, 8);
    header->sides[0] = take(&from, side_bits / 16 + 1) + 1;
    header->sides[1] = take(&from, side_bits % 16 + 1) + 1;
    if (full && take(&from, 1)) /* frame_id_numbers_present_flag */
        return false;
    header->block_side = 64 << take(&from, 1);
    take(&from, full ? 6 : 2); /* flags of tools */
    if (full) {
        bool ordered = take(&from, 1);
        take(&from, ordered ? 2 : 0);
        if (!take(&from, 1))
            header->screen_tools = take(&from, 1);
        if (header->screen_tools && !take(&from, 1))
            header->integer_motion = take(&from, 1);
        header->order_bits = ordered ? take(&from, 3) + 1 : 0;
    }
    header->superres = take(&from, 1);
    return true;
}

/* How often `size` must be doubled to reach `goal`. */
static int64_t doublings(int64_t size, int64_t goal)
{
    int64_t count = 0;
    while (size << count < goal)
        count++;
    return count;
}

/* Tiles of one size: how often each side is halved for them. */
static void skip_tiles(bit_reader *from, const sequence *header)
{
    enum { WIDEST = 4096, LARGEST = 4096 * 2304, MOST_ALONG_SIDE = 64 };
    int64_t side = header->block_side, across = hp_div_up(header->sides[0], side);
    int64_t down = hp_div_up(header->sides[1], side), columns = doublings(WIDEST / side, across);
    while (columns < doublings(1, hp_min(across, MOST_ALONG_SIDE)) && take(from, 1))
        columns++;
    int64_t rows = hp_max(doublings(LARGEST / side / side, across * down) - columns, 0);
    while (rows < doublings(1, hp_min(down, MOST_ALONG_SIDE)) && take(from, 1))
        rows++;
    if (columns + rows) /* context_update_tile_id, tile_size_bytes_minus_1 */
        take(from, (uint32_t)(columns + rows + 2));
}

static int read_frame(bit_reader from, const sequence *header)
{
    enum { SHOWN_KEY_FRAME = 1 };
    bool full = !header->reduced;
    if (full && take(&from, 4) != SHOWN_KEY_FRAME)
        return UNKNOWN;
    bool adapts = !take(&from, 1); /* disable_cdf_update */
    bool screen = header->screen_tools == BY_FRAME ? take(&from, 1) : header->screen_tools;
    take(&from, screen && header->integer_motion == BY_FRAME);
    if (full && take(&from, 1)) /* frame_size_override_flag */
        return UNKNOWN;
    take(&from, header->order_bits);
    if (header->superres && take(&from, 1))
        return UNKNOWN;
    take(&from, 32 * take(&from, 1));       /* render_size */
    take(&from, screen + (full && adapts)); /* allow_intrabc, disable_frame_end_update_cdf */
    if (!take(&from, 1))                    /* uniform_tile_spacing_flag */
        return UNKNOWN;
    skip_tiles(&from, header);
    return (int)take(&from, 8); /* base_q_idx */
}

int hp_av1_quantiser(hp_bytes units)
{
    enum { SEQUENCE_HEADER = 1, FRAME_HEADER = 3, FRAME = 6, EXTENDED = 4, SIZED = 2 };
    sequence header = {0};
    bool known = false;
    while (units.size) {
        uint64_t head = hp_take(&units, 1), type = head >> 3 & 15, size = 0, more = 0x80;
        hp_take(&units, head & EXTENDED ? 1 : 0);
        for (int shift = 0; head & SIZED && more & 0x80 && shift < 56; shift += 7)
            size |= ((more = hp_take(&units, 1)) & 0x7f) << shift;
        bit_reader body = {hp_take_bytes(&units, head & SIZED ? size : UINT64_MAX)};
        if (type == SEQUENCE_HEADER)
            known = read_sequence(body, &header);
        else if (known && (type == FRAME_HEADER || type == FRAME))
            return read_frame(body, &header);
    }
    return UNKNOWN;
}
