/* The syntax and the names in comments are those of the AV1 specification, 5.3, 5.5 and 5.9. */
#include "codecs/avif/module/av1_quantiser.h"

#include "codecs/take.h"

enum { UNKNOWN = 1, BY_FRAME = 2 };

/* What the sequence header says about the fields that a frame's has. */
typedef struct {
    bool reduced, superres;
    uint32_t screen_tools, integer_motion; /* 0, 1 or BY_FRAME */
    uint32_t order_bits, block_side;
    int64_t sides[2];
} sequence;

static bool read_sequence(hp_bits from, sequence *header)
{
    hp_take_bits(&from, 4); /* seq_profile, still_picture */
    bool full = !hp_take_bits(&from, 1);
    *header = (sequence){!full, .screen_tools = BY_FRAME, .integer_motion = BY_FRAME};
    if (full && hp_take_bits(&from, 1)) /* timing_info_present_flag */
        return false;
    bool delays = full && hp_take_bits(&from, 1);
    for (uint32_t points = full ? hp_take_bits(&from, 5) + 1 : 1; points > 0; points--) {
        hp_take_bits(&from, full ? 12 : 0);
        if (hp_take_bits(&from, 5) > 7 && full) /* seq_level_idx */
            hp_take_bits(&from, 1);
        if (delays && hp_take_bits(&from, 1))
            hp_take_bits(&from, 4);
    }
    uint32_t side_bits = hp_take_bits(&from, 8);
    header->sides[0] = hp_take_bits(&from, side_bits / 16 + 1) + 1;
    header->sides[1] = hp_take_bits(&from, side_bits % 16 + 1) + 1;
    if (full && hp_take_bits(&from, 1)) /* frame_id_numbers_present_flag */
        return false;
    header->block_side = 64 << hp_take_bits(&from, 1);
    hp_take_bits(&from, full ? 6 : 2); /* flags of tools */
    if (full) {
        bool ordered = hp_take_bits(&from, 1);
        hp_take_bits(&from, ordered ? 2 : 0);
        if (!hp_take_bits(&from, 1))
            header->screen_tools = hp_take_bits(&from, 1);
        if (header->screen_tools && !hp_take_bits(&from, 1))
            header->integer_motion = hp_take_bits(&from, 1);
        header->order_bits = ordered ? hp_take_bits(&from, 3) + 1 : 0;
    }
    header->superres = hp_take_bits(&from, 1);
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
static void skip_tiles(hp_bits *from, const sequence *header)
{
    enum { WIDEST = 4096, LARGEST = 4096 * 2304, MOST_ALONG_SIDE = 64 };
    int64_t side = header->block_side, across = hp_div_up(header->sides[0], side);
    int64_t down = hp_div_up(header->sides[1], side), columns = doublings(WIDEST / side, across);
    while (columns < doublings(1, hp_min(across, MOST_ALONG_SIDE)) && hp_take_bits(from, 1))
        columns++;
    int64_t rows = hp_max(doublings(LARGEST / side / side, across * down) - columns, 0);
    while (rows < doublings(1, hp_min(down, MOST_ALONG_SIDE)) && hp_take_bits(from, 1))
        rows++;
    if (columns + rows) /* context_update_tile_id, tile_size_bytes_minus_1 */
        hp_take_bits(from, columns + rows + 2);
}

static int read_frame(hp_bits from, const sequence *header)
{
    enum { SHOWN_KEY_FRAME = 1 };
    bool full = !header->reduced;
    if (full && hp_take_bits(&from, 4) != SHOWN_KEY_FRAME)
        return UNKNOWN;
    bool adapts = !hp_take_bits(&from, 1); /* disable_cdf_update */
    bool screen = header->screen_tools == BY_FRAME ? hp_take_bits(&from, 1) : header->screen_tools;
    hp_take_bits(&from, screen && header->integer_motion == BY_FRAME);
    if (full && hp_take_bits(&from, 1)) /* frame_size_override_flag */
        return UNKNOWN;
    hp_take_bits(&from, header->order_bits);
    if (header->superres && hp_take_bits(&from, 1))
        return UNKNOWN;
    hp_take_bits(&from, hp_take_bits(&from, 1) ? 32 : 0); /* render_size */
    hp_take_bits(&from,
                 screen + (full && adapts)); /* allow_intrabc, disable_frame_end_update_cdf */
    if (!hp_take_bits(&from, 1))             /* uniform_tile_spacing_flag */
        return UNKNOWN;
    skip_tiles(&from, header);
    return (int)hp_take_bits(&from, 8); /* base_q_idx */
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
        hp_bits body = {hp_take_bytes(&units, head & SIZED ? size : UINT64_MAX)};
        if (type == SEQUENCE_HEADER)
            known = read_sequence(body, &header);
        else if (known && (type == FRAME_HEADER || type == FRAME))
            return read_frame(body, &header);
    }
    return UNKNOWN;
}
