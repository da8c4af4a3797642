/* The syntax is that of H.265, sections 7.3.2.2 and 7.3.3. */
#include "codecs/heif/module/hevc_check.h"

#include "core/sizes.h"

typedef struct {
    const uint8_t *at, *end;
    int byte, bits_left, zero_bytes;
    bool overrun;
} bit_reader;

static int take_bit(bit_reader *from)
{
    if (!from->bits_left) {
        /* A 3 after two zeros is there only so that the data holds no start code. */
        if (from->zero_bytes >= 2 && from->at < from->end && *from->at == 3) {
            from->at++;
            from->zero_bytes = 0;
        }
        from->overrun |= from->at == from->end;
        from->byte = from->overrun ? 0 : *from->at++;
        from->zero_bytes = from->byte ? 0 : from->zero_bytes + 1;
        from->bits_left = 8;
    }
    return from->byte >> --from->bits_left & 1;
}

/* Of more than 32 bits, the last 32 are returned. */
static uint32_t take_bits(bit_reader *from, int bits)
{
    uint32_t number = 0;
    while (bits--)
        number = number << 1 | take_bit(from);
    return number;
}

/* Takes an Exp-Golomb code. */
static int64_t take_number(bit_reader *from)
{
    int zeros = 0;
    while (zeros < 32 && !take_bit(from))
        zeros++;
    return ((int64_t)1 << zeros) - 1 + take_bits(from, zeros);
}

static void skip_numbers(bit_reader *from, int count)
{
    while (count--)
        take_number(from);
}

static void skip_profiles(bit_reader *from, int sub_layers)
{
    enum { PROFILE_BITS = 88, LEVEL_BITS = 8, FLAGGED_LAYERS = 8 };
    take_bits(from, PROFILE_BITS + LEVEL_BITS);
    int bits = 0;
    for (int i = 0; i < sub_layers; i++) {
        bits += take_bit(from) * PROFILE_BITS;
        bits += take_bit(from) * LEVEL_BITS;
    }
    take_bits(from, bits + (sub_layers ? 2 * (FLAGGED_LAYERS - sub_layers) : 0));
}

/* Takes the sides of the coding and transform blocks, which are powers of two. */
static bool blocks_fit(bit_reader *from, int64_t width, int64_t height)
{
    int64_t least_block = 3 + take_number(from);
    int64_t most_block = least_block + take_number(from);
    int64_t least_transform = 2 + take_number(from);
    int64_t most_transform = least_transform + take_number(from);
    int64_t inter_splits = take_number(from);
    int64_t intra_splits = take_number(from);
    return most_block <= 6 && least_transform <= least_block &&
           most_transform <= hp_min(most_block, 5) &&
           hp_max(inter_splits, intra_splits) <= most_block - least_transform &&
           (width | height) % (1 << least_block) == 0;
}

bool hp_hevc_parameters_fit(hp_bytes unit, int64_t max_width, int64_t max_height)
{
    enum { CHROMA_444 = 3 };
    bit_reader from = {unit.data, unit.data + unit.size};
    take_bits(&from, 16); /* the unit's type and layer */
    int sub_layers = (int)(take_bits(&from, 8) >> 1 & 7);
    skip_profiles(&from, sub_layers);
    skip_numbers(&from, 1); /* its number */
    if (take_number(&from) == CHROMA_444)
        take_bit(&from);
    int64_t width = take_number(&from);
    int64_t height = take_number(&from);
    skip_numbers(&from, take_bit(&from) ? 4 : 0); /* a crop */
    int64_t luma_bits = 8 + take_number(&from);
    int64_t chroma_bits = 8 + take_number(&from);
    skip_numbers(&from, 1); /* this and the next are about the order of frames */
    skip_numbers(&from, 3 * (take_bit(&from) ? sub_layers + 1 : 1));
    return width <= max_width && height <= max_height && hp_max(luma_bits, chroma_bits) <= 16 &&
           blocks_fit(&from, width, height) && !from.overrun;
}
