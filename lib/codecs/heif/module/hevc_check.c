/* The syntax is that of H.265, sections 7.3.2.2 and 7.3.3. */
#include "codecs/heif/module/hevc_check.h"

#include "codecs/take.h"

/* Copies the start of a unit. A 3 after two zeros is there only so that the data holds no start
 * code, and is left out. */
static hp_bytes unescape(hp_bytes unit, uint8_t *to, int64_t room)
{
    int64_t size = 0;
    for (int64_t i = 0; i < unit.size && size < room; i++)
        if (i < 2 || unit.data[i] != 3 || unit.data[i - 1] || unit.data[i - 2])
            to[size++] = unit.data[i];
    return (hp_bytes){to, size};
}

/* Takes an Exp-Golomb code. */
static int64_t take_number(hp_bits *from)
{
    int zeros = 0;
    while (zeros < 32 && !hp_take_bits(from, 1))
        zeros++;
    return ((int64_t)1 << zeros) - 1 + hp_take_bits(from, zeros);
}

static void skip_numbers(hp_bits *from, int count)
{
    while (count--)
        take_number(from);
}

static void skip_profiles(hp_bits *from, int sub_layers)
{
    enum { PROFILE_BITS = 88, LEVEL_BITS = 8, FLAGGED_LAYERS = 8 };
    hp_take_bits(from, PROFILE_BITS + LEVEL_BITS);
    uint32_t bits = 0;
    for (int i = 0; i < sub_layers; i++) {
        bits += hp_take_bits(from, 1) * PROFILE_BITS;
        bits += hp_take_bits(from, 1) * LEVEL_BITS;
    }
    hp_take_bits(from, bits + (sub_layers ? 2 * (FLAGGED_LAYERS - sub_layers) : 0));
}

/* Takes the sides of the coding and transform blocks, which are powers of two. */
static bool blocks_fit(hp_bits *from, int64_t width, int64_t height)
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
    uint8_t start[512]; /* more than the fields below can take */
    hp_bits from = {unescape(unit, start, sizeof start)};
    hp_take_bits(&from, 16); /* the unit's type and layer */
    int sub_layers = (int)(hp_take_bits(&from, 8) >> 1 & 7);
    skip_profiles(&from, sub_layers);
    skip_numbers(&from, 1); /* its number */
    if (take_number(&from) == CHROMA_444)
        hp_take_bits(&from, 1);
    int64_t width = take_number(&from);
    int64_t height = take_number(&from);
    skip_numbers(&from, hp_take_bits(&from, 1) ? 4 : 0); /* a crop */
    int64_t luma_bits = 8 + take_number(&from);
    int64_t chroma_bits = 8 + take_number(&from);
    skip_numbers(&from, 1); /* this and the next are about the order of frames */
    skip_numbers(&from, 3 * (hp_take_bits(&from, 1) ? sub_layers + 1 : 1));
    return width <= max_width && height <= max_height && hp_max(luma_bits, chroma_bits) <= 16 &&
           blocks_fit(&from, width, height) && from.used <= 8 * from.bytes.size;
}
