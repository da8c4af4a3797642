#include "codecs/bmp/bmp_header.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>

#include "codecs/colour/space.h"
#include "core/sizes.h"

/* The second header. Each version but the first is the start of this, and the rest counts as 0. */
typedef struct {
    uint32_t bytes;
    int32_t width, height;
    uint16_t planes, bits;
    uint32_t compression, pixel_bytes;
    int32_t x_per_metre, y_per_metre;
    uint32_t colours, important_colours, masks[4];
    uint32_t colour_space;
    int32_t primaries[3][3]; /* the X, Y and Z of red, green and blue */
    uint32_t gammas[3], intent, profile_start, profile_bytes, reserved;
} info_header;

enum { START_AT = 10, INFO_AT = 14, FIRST_VERSION_BYTES = 12, OS2_BYTES = 64 };
enum { UNCOMPRESSED, RLE8, RLE4, BIT_FIELDS, JPEG, PNG, ALPHA_BIT_FIELDS };
enum { OS2_HUFFMAN = 3, OS2_RLE24 = 4, CALIBRATED = 0, EMBEDDED_PROFILE = 0x4d424544 };

#define corrupt(error, format, ...)                                                                \
    hp_fail(error, "its BMP header is corrupt: " format "; copy or export it again", __VA_ARGS__)

bool hp_bmp_probe(const uint8_t *head, int64_t bytes)
{
    uint32_t info_bytes = FIRST_VERSION_BYTES;
    if (bytes >= INFO_AT + (int)sizeof info_bytes)
        memcpy(&info_bytes, head + INFO_AT, sizeof info_bytes);
    return info_bytes == FIRST_VERSION_BYTES ||
           (info_bytes >= offsetof(info_header, compression) && info_bytes <= sizeof(info_header));
}

static bool read_info(hp_input *input, info_header *info, hp_error *error)
{
    *info = (info_header){0};
    if (!hp_input_read_all(input, INFO_AT, info, sizeof info->bytes, error))
        return false;
    if (info->bytes != FIRST_VERSION_BYTES)
        return hp_input_read_all(input, INFO_AT, info, hp_min(info->bytes, sizeof *info), error);
    uint16_t words[6];
    if (!hp_input_read_all(input, INFO_AT, words, sizeof words, error))
        return false;
    *info = (info_header){FIRST_VERSION_BYTES, words[2], words[3], words[4], words[5]};
    return true;
}

/* Sets `run_length`, or refuses a kind of pixels that is not read. */
static bool check_kind(const info_header *info, hp_bmp_header *header, hp_error *error)
{
    int bits = info->bits;
    uint32_t kind = info->compression;
    header->run_length = (kind == RLE8 && bits == 8) || (kind == RLE4 && bits == 4) ||
                         (kind == OS2_RLE24 && bits == 24 && info->bytes <= OS2_BYTES);
    if (header->run_length)
        return true;
    if (kind == JPEG || kind == PNG)
        return hp_fail(error,
                       "the BMP only wraps a %s; take that out with tail -c +%" PRId64
                       ", and read it instead",
                       kind == PNG ? "PNG" : "JPEG", header->start + 1);
    if ((kind == OS2_HUFFMAN && bits == 1) || bits == 64)
        return hp_fail(error, "a BMP %s is not read; convert it to PNG",
                       bits == 1 ? "with Huffman coding" : "of 64 bits");
    bool indices = bits == 1 || bits == 2 || bits == 4 || bits == 8;
    if (!indices && bits != 16 && bits != 24 && bits != 32)
        return corrupt(error, "a pixel has %d bits", bits);
    if (kind != UNCOMPRESSED && (indices || (kind != BIT_FIELDS && kind != ALPHA_BIT_FIELDS)))
        return corrupt(error, "compression %" PRIu32 " is not for pixels of %d bits", kind, bits);
    return true;
}

/* Masks that a short header has no room for follow it, and move its `end`. */
static bool read_masks(hp_input *input, const info_header *info, hp_bmp_header *header,
                       int64_t *end, hp_error *error)
{
    static const uint32_t of_16_bits[4] = {0x7c00, 0x3e0, 0x1f},
                          of_more[4] = {0xff0000, 0xff00, 0xff};
    uint32_t *masks = header->masks;
    if (info->compression == BIT_FIELDS || info->compression == ALPHA_BIT_FIELDS) {
        memcpy(masks, info->masks, sizeof info->masks);
        if (info->bytes <= offsetof(info_header, masks)) {
            int64_t bytes = info->compression == BIT_FIELDS ? 12 : 16;
            if (!hp_input_read_all(input, *end, masks, bytes, error))
                return false;
            *end += bytes;
        }
    }
    if (!(masks[0] | masks[1] | masks[2] | masks[3]))
        memcpy(masks, info->bits == 16 ? of_16_bits : of_more, sizeof header->masks);
    for (int c = 0; c < 4; c++) {
        uint64_t mask = masks[c], lowest = mask & -mask;
        if ((mask + lowest) & mask || mask >> info->bits)
            return corrupt(error, "the mask %#" PRIx64 " is not one run of a pixel's bits", mask);
    }
    return true;
}

/* The palette follows the headers, and moves their `end`. */
static bool read_palette(hp_input *input, const info_header *info, hp_bmp_header *header,
                         int64_t *end, hp_error *error)
{
    int64_t entry_bytes = info->bytes == FIRST_VERSION_BYTES ? 3 : 4;
    int64_t stored = info->colours ? info->colours : 1u << info->bits;
    if (header->start > *end)
        stored = hp_min(stored, (header->start - *end) / entry_bytes);
    if (stored == 0)
        return corrupt(error, "pixels of %d bits have no palette", info->bits);
    hp_palette *palette = &header->palette;
    uint8_t entries[256 * 4];
    palette->entries = (int)hp_min(stored, 1 << info->bits);
    if (!hp_input_read_all(input, *end, entries, palette->entries * entry_bytes, error))
        return false;
    for (int i = 0; i < palette->entries; i++)
        for (int c = 0; c < 3; c++)
            palette->rgb[i][c] = entries[i * entry_bytes + 2 - c];
    *end += stored * entry_bytes;
    return true;
}

/* The colour space in the header's own fields, which are zero if it states none. Many programs
 * write chromaticities there in place of X, Y and Z. Those give no white point, so it is sRGB's. */
static hp_colour calibrated_colour(const info_header *info)
{
    const double one_of_primaries = 1 << 30, one_of_gammas = 1 << 16;
    double gammas = (double)info->gammas[0] + info->gammas[1] + info->gammas[2], white[3] = {0};
    hp_colour colour = {.gamma = gammas > 0 ? 3 * one_of_gammas / gammas : 0};
    /* Some write the inverse of the display's power, and no display has one under 1. */
    if (colour.gamma > 1)
        colour.gamma = 1 / colour.gamma;
    hp_chromaticities found = {.white = {0.3127f, 0.329f}};
    float *points[] = {found.red, found.green, found.blue};
    bool only_shares = true;
    for (int c = 0; c < 3; c++) {
        const int32_t *xyz = info->primaries[c];
        double sum = (double)xyz[0] + xyz[1] + xyz[2];
        if (sum <= 0)
            return (hp_colour){0};
        only_shares &= fabs(sum / one_of_primaries - 1) < 0.01;
        for (int i = 0; i < 3; i++)
            white[i] += xyz[i];
        for (int i = 0; i < 2; i++)
            points[c][i] = (float)(xyz[i] / sum);
    }
    for (int i = 0; !only_shares && i < 2; i++)
        found.white[i] = (float)(white[i] / (white[0] + white[1] + white[2]));
    colour.chromaticities = found;
    hp_space space = hp_space_of(&colour, false); /* which leaves out what is absurd */
    if (space.curve.kind != HP_CURVE_POWER)
        colour.gamma = 0;
    return space.own_primaries ? colour : (hp_colour){.gamma = colour.gamma};
}

bool hp_bmp_read_header(hp_input *input, hp_bmp_header *header, hp_error *error)
{
    const double metres_per_inch = 0.0254;
    uint32_t start;
    info_header info;
    if (!hp_input_read_all(input, START_AT, &start, sizeof start, error) ||
        !read_info(input, &info, error))
        return false;
    *header = (hp_bmp_header){.width = info.width,
                              .height = llabs(info.height),
                              .bottom_up = info.height > 0,
                              .bits = info.bits,
                              .start = start};
    if (info.width < 1 || info.height == 0)
        return corrupt(error, "the size is %" PRId32 "x%" PRId32, info.width, info.height);
    hp_resolution_offer(&header->resolution,
                        (hp_resolution){info.x_per_metre * metres_per_inch,
                                        info.y_per_metre * metres_per_inch, true});
    if (info.colour_space == CALIBRATED && info.bytes >= offsetof(info_header, intent))
        header->colour = calibrated_colour(&info);
    if (info.colour_space == EMBEDDED_PROFILE) {
        header->profile_start = INFO_AT + (int64_t)info.profile_start;
        header->profile_bytes = info.profile_bytes;
    }
    int64_t info_end = INFO_AT + info.bytes, end = info_end;
    if (!check_kind(&info, header, error) ||
        !(info.bits <= 8 ? read_palette : read_masks)(input, &info, header, &end, error))
        return false;
    /* Some programs leave the start at 0, or forget the palette or the masks in it. */
    if (start == 0 || start == info_end)
        header->start = end;
    return header->start >= end ||
           corrupt(error, "the pixels start inside it, at byte %" PRIu32, start);
}
