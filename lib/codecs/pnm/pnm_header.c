#include "codecs/pnm/pnm_header.h"

enum { MAGIC_BYTES = 2 };

bool hp_pnm_probe(const uint8_t *head, int64_t bytes)
{
    int64_t at = MAGIC_BYTES;
    while (at < bytes && hp_pnm_is_space(head[at]))
        at++;
    if (at < bytes && (head[at] == '#' || (at > MAGIC_BYTES && hp_pnm_is_digit(head[at]))))
        return true;
    /* A file that was cut this early ends here, or goes on in zeros. */
    while (at < bytes && !head[at])
        at++;
    return at == bytes;
}

/* Reads PFM's scale, a decimal fraction. Returns false if it is 0, or something else is there. */
static bool read_scale(hp_cursor *cursor, hp_pnm_header *header, int *after)
{
    int byte = hp_pnm_next_mark(cursor);
    header->big_endian = byte != '-';
    if (byte == '-' || byte == '+')
        byte = hp_pnm_next(cursor);
    bool zero = true, whole = true;
    header->scaled = byte != '1';
    for (int64_t at = 0; hp_pnm_is_digit(byte) || byte == '.' || byte == ','; at++) {
        zero &= byte <= '0';
        whole &= hp_pnm_is_digit(byte);
        header->scaled |= at > 0 && (whole || byte > '0');
        byte = hp_pnm_next(cursor);
    }
    if (byte == 'e' || byte == 'E')
        do
            header->scaled |= hp_pnm_is_digit(byte = hp_pnm_next(cursor)) && byte != '0';
        while (hp_pnm_is_digit(byte) || byte == '-' || byte == '+');
    *after = byte;
    return hp_pnm_is_space(byte) && !zero;
}

static void describe(int kind, hp_pnm_header *header)
{
    bool floats = kind == 'f' || kind == 'F', bitmap = kind == '1' || kind == '4';
    bool colour = kind == '3' || kind == '6' || kind == 'F';
    *header = (hp_pnm_header){
        .title = floats   ? "PFM"
                 : bitmap ? "PBM"
                 : colour ? "PPM"
                          : "PGM",
        .channels = colour ? 3 : 1,
        .type = floats ? HP_F32 : HP_U8,
        .maximum = bitmap,
        .bitmap = bitmap,
        .plain = kind <= '3',
        .big_endian = true,
    };
}

/* Returns what is wrong with the numbers, or NULL. */
static const char *read_numbers(hp_cursor *cursor, hp_pnm_header *header, int *after)
{
    if ((header->width = hp_pnm_next_number(cursor, after)) < 1)
        return "the width is not a whole number above 0";
    if ((header->height = hp_pnm_next_number(cursor, after)) < 1)
        return "the height is not a whole number above 0";
    if (header->bitmap)
        return NULL;
    if (header->type == HP_F32)
        return read_scale(cursor, header, after) ? NULL : "the scale is 0, or not a number";
    int64_t maximum = hp_pnm_next_number(cursor, after);
    if (maximum < 1 || maximum > UINT16_MAX)
        return "the maximum is not a whole number from 1 to 65535";
    header->maximum = (int)maximum;
    header->type = maximum > UINT8_MAX ? HP_U16 : HP_U8;
    return NULL;
}

/* One byte ends a header, so a line feed after a carriage return is the first sample. It is not in
 * a header whose earlier lines end in both, as those written on Windows may. */
static bool skip_line_feed(hp_cursor *cursor, hp_pnm_header *header)
{
    int64_t last = header->start - 1;
    hp_cursor again;
    hp_cursor_start(&again, cursor->input, 0, last, cursor->error);
    int before = 0, byte = 0;
    while (hp_cursor_offset(&again) < last && byte != '\n' && !again.ended) {
        before = byte;
        byte = hp_cursor_next(&again);
    }
    if (before == '\r' && byte == '\n' && hp_cursor_next(cursor) == '\n')
        header->start++;
    return !again.failed && !cursor->failed;
}

bool hp_pnm_read_header(hp_cursor *cursor, hp_pnm_header *header)
{
    hp_cursor_next(cursor);
    describe(hp_cursor_next(cursor), header);
    int after = 0;
    const char *fault = read_numbers(cursor, header, &after);
    if (cursor->ended)
        return !cursor->failed && hp_input_truncated(cursor->error);
    if (fault)
        return hp_fail(cursor->error, "its %s header is corrupt: %s; copy or export it again",
                       header->title, fault);
    header->start = hp_cursor_offset(cursor);
    return after != '\r' || header->plain || skip_line_feed(cursor, header);
}
