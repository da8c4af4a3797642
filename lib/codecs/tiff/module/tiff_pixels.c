#include "codecs/tiff/module/tiff_pixels.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "codecs/tiff/module/tiff_handle.h"
#include "core/fp16.h"

static bool find_type(hp_tiff_pixels *pixels, int format, hp_error *error)
{
    if (format < SAMPLEFORMAT_UINT || format > SAMPLEFORMAT_VOID)
        return hp_fail(error, "it is a TIFF of complex numbers" HP_TIFF_READ_ELSEWHERE);
    char kind = "uifu"[format - SAMPLEFORMAT_UINT];
    int bits = pixels->bits;
    if (kind != 'f' && bits >= 1 && bits <= 16)
        bits = (int)hp_round_up(bits, 8);
    if (bits % 8 == 0 && hp_type_of_kind(kind, bits / 8, &pixels->stored))
        return true;
    return hp_fail(error, "it is a TIFF of %d-bit %s" HP_TIFF_READ_ELSEWHERE, bits,
                   kind == 'f' ? "floats" : "integers");
}

int hp_tiff_colour_samples(const hp_tiff_pixels *pixels)
{
    int model = pixels->photometric;
    return model == PHOTOMETRIC_SEPARATED                           ? 4
           : model == PHOTOMETRIC_RGB || model == PHOTOMETRIC_YCBCR ? 3
                                                                    : 1;
}

static bool check_colour_model(const hp_tiff_pixels *pixels, TIFF *tiff, hp_error *error)
{
    bool levels = hp_type_is_levels(pixels->stored);
    switch (pixels->photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MASK:
    case PHOTOMETRIC_RGB:
        return pixels->samples >= hp_tiff_colour_samples(pixels) ||
               hp_tiff_corrupt(error, "it has too few channels for its colours");
    case PHOTOMETRIC_PALETTE:
        return levels || hp_fail(error, "it is a TIFF with a palette for %s" HP_TIFF_READ_ELSEWHERE,
                                 hp_type_name(pixels->stored));
    case PHOTOMETRIC_YCBCR:
        return (pixels->stored == HP_U8 && pixels->bits == 8 && pixels->samples == 3) ||
               hp_fail(error,
                       "it is a TIFF in YCbCr other than three of 8 bits" HP_TIFF_READ_ELSEWHERE);
    case PHOTOMETRIC_SEPARATED:
        return (levels && pixels->bits % 8 == 0 && pixels->samples == 4 &&
                hp_tiff_short(tiff, TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK) ||
               hp_fail(error, "it is a TIFF of inks other than CMYK alone in 8 or 16 "
                              "bits" HP_TIFF_READ_ELSEWHERE);
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB:
        return hp_fail(error, "it is a TIFF in Lab colour" HP_TIFF_READ_ELSEWHERE);
    case PHOTOMETRIC_LOGL:
    case PHOTOMETRIC_LOGLUV:
        return hp_fail(error, "it is a TIFF in LogLuv colour" HP_TIFF_READ_ELSEWHERE);
    default:
        return hp_fail(error, "it is a TIFF in the colour model %d" HP_TIFF_READ_ELSEWHERE,
                       pixels->photometric);
    }
}

/* Integers that load by value have no level that stands for opaque, so theirs is plain data. */
static bool find_alpha(hp_tiff_pixels *pixels, TIFF *tiff, hp_error *error)
{
    uint16_t count = 0, *kinds = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    for (int i = 0; i < count && !pixels->alpha; i++) {
        int sample = pixels->samples - count + i;
        if (kinds[i] != EXTRASAMPLE_UNSPECIFIED && sample >= hp_tiff_colour_samples(pixels)) {
            pixels->declared_alpha = pixels->alpha = sample;
            pixels->associated = kinds[i] == EXTRASAMPLE_ASSOCALPHA;
        }
    }
    if (hp_type_is_levels(pixels->stored) || hp_type_kind(pixels->stored) == 'f')
        return true;
    pixels->alpha = 0;
    return !pixels->associated ||
           hp_fail(error, "it is a TIFF of %s with associated alpha" HP_TIFF_READ_ELSEWHERE,
                   hp_type_name(pixels->stored));
}

bool hp_tiff_pixels_describe(hp_tiff_pixels *pixels, TIFF *tiff, hp_error *error)
{
    *pixels = (hp_tiff_pixels){
        .width = hp_tiff_long(tiff, TIFFTAG_IMAGEWIDTH, 0),
        .height = hp_tiff_long(tiff, TIFFTAG_IMAGELENGTH, 0),
        .samples = hp_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
        .bits = hp_tiff_short(tiff, TIFFTAG_BITSPERSAMPLE, 1),
        .photometric = hp_tiff_short(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
    };
    if (pixels->photometric == PHOTOMETRIC_YCBCR && pixels->samples == 1)
        pixels->photometric = PHOTOMETRIC_MINISBLACK;
    if (!pixels->width || !pixels->height)
        return hp_tiff_corrupt(error, "a side is 0");
    if (hp_tiff_long(tiff, TIFFTAG_IMAGEDEPTH, 1) != 1)
        return hp_fail(error, "it is a TIFF with a volume in one page" HP_TIFF_READ_ELSEWHERE);
    return find_type(pixels, hp_tiff_short(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT), error) &&
           check_colour_model(pixels, tiff, error) && find_alpha(pixels, tiff, error);
}

bool hp_tiff_pixels_match(const hp_tiff_pixels *a, const hp_tiff_pixels *b)
{
    return a->width == b->width && a->height == b->height && a->samples == b->samples &&
           a->bits == b->bits && a->photometric == b->photometric && a->stored == b->stored &&
           a->alpha == b->alpha && a->associated == b->associated;
}

bool hp_tiff_pixels_same_palette(const hp_tiff_pixels *pixels, TIFF *tiff)
{
    uint16_t *map[3];
    if (!pixels->palette)
        return true;
    size_t entries = (size_t)1 << pixels->bits;
    bool same = TIFFGetField(tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]);
    for (size_t c = 0; same && c < 3; c++)
        same = memcmp(map[c], pixels->palette + c * entries, entries * sizeof **map) == 0;
    return same;
}

/* Inverting needs a largest value, which only levels and bools have. */
bool hp_tiff_is_inverted(const hp_tiff_pixels *pixels)
{
    return (hp_type_is_levels(pixels->stored) || pixels->stored == HP_BOOL) &&
           (pixels->photometric == PHOTOMETRIC_MINISWHITE ||
            pixels->photometric == PHOTOMETRIC_SEPARATED);
}

/* A palette's colours have 16 bits, but most were made from 8: shifted up, multiplied by 257, or
 * left as they were. */
static bool load_palette(hp_tiff_pixels *pixels, TIFF *tiff, hp_reader *reader, hp_error *error)
{
    uint16_t *map[3];
    if (!TIFFGetField(tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]))
        return hp_tiff_corrupt(error, "its palette is missing");
    int entries = 1 << pixels->bits, shift = 0;
    bool shifted = true, multiplied = true;
    for (int i = 0; i < 3 * entries; i++) {
        int value = map[i % 3][i / 3];
        shift = value > UINT8_MAX ? 8 : shift;
        shifted &= value % 256 == 0;
        multiplied &= value % 257 == 0;
    }
    bool deep = (shift && !shifted && !multiplied) || (pixels->samples > 1 && pixels->bits > 8);
    bool kept =
        pixels->stored == HP_U8 ? reader->options.keep_palette : reader->options.keep_long_palette;
    reader->has_palette = true;
    /* Under --indexed only the indices count, so a volume's pages may differ in their colours. */
    if (!reader->options.indexed) {
        uint16_t *copy = hp_arena_alloc(reader->arena, entries, 3 * sizeof *copy, error);
        if (!copy)
            return false;
        for (int64_t c = 0; c < 3; c++)
            memcpy(copy + c * entries, map[c], entries * sizeof *copy);
        pixels->palette = copy;
    }
    if ((reader->options.indexed || kept) && pixels->samples == 1) {
        reader->description.hole = pixels->hole;
        reader->description.palette.entries = pixels->stored == HP_U8 ? entries : 0;
        for (int i = 0; i < 3 * reader->description.palette.entries; i++)
            reader->description.palette.rgb[i / 3][i % 3] = (uint8_t)(map[i % 3][i / 3] >> shift);
        return hp_reader_set_image(reader, pixels->width, pixels->height, 1, pixels->stored, error);
    }
    if (reader->options.indexed)
        return hp_fail(error, "it has channels besides its indices; leave out --indexed");
    if (pixels->hole.kind) {
        reader->extras = "a nodata index";
        reader->description.hole.kind = HP_HOLE_LOST;
    }
    void *colours = hp_arena_alloc(reader->arena, entries, 3 * sizeof(uint16_t), error);
    for (int i = 0; colours && i < 3 * entries; i++) {
        if (deep)
            ((uint16_t *)colours)[i] = (uint16_t)(map[i % 3][i / 3] * (shift ? 1 : 257));
        else
            ((uint8_t *)colours)[i] = (uint8_t)(map[i % 3][i / 3] >> shift);
    }
    pixels->colours = colours;
    return colours && hp_reader_set_image(reader, pixels->width, pixels->height,
                                          pixels->samples + 2, deep ? HP_U16 : HP_U8, error);
}

static uint64_t bits_of(double value, hp_type type)
{
    float single = (float)value;
    uint64_t bits = 0;
    if (hp_type_kind(type) == 'i')
        return value >= 0x1p63 ? INT64_MAX : (int64_t)value;
    if (hp_type_kind(type) != 'f')
        return value >= 0x1p64 ? UINT64_MAX : (uint64_t)value;
    if (type == HP_F16)
        return hp_half_round(single);
    memcpy(&bits, type == HP_F64 ? (void *)&value : &single, hp_type_bytes(type));
    return bits;
}

/* The hole among the samples that are delivered, which are of `type`. */
static hp_hole delivered_hole(const hp_tiff_pixels *pixels, hp_type type)
{
    hp_hole hole = pixels->hole;
    /* Inks, and colours that are divided by alpha, do not keep their values. */
    if (!hole.kind || pixels->photometric == PHOTOMETRIC_SEPARATED || pixels->associated)
        return (hp_hole){0};
    if (hp_tiff_is_inverted(pixels))
        hole.value = (1 << pixels->bits) - 1 - hole.value;
    if (type == HP_F32 && pixels->stored == HP_F64 &&
        isfinite(hole.value)) /* the largest double is a common choice */
        hole.value = (float)fmax(fmin(hole.value, FLT_MAX), -FLT_MAX);
    return hole;
}

bool hp_tiff_pixels_set_image(hp_tiff_pixels *pixels, TIFF *tiff, hp_reader *reader,
                              hp_error *error)
{
    reader->description.alpha = pixels->alpha && pixels->alpha == pixels->samples - 1;
    reader->description.inner_alpha = reader->description.alpha ? 0 : pixels->alpha;
    reader->description.cmyk = pixels->photometric == PHOTOMETRIC_SEPARATED;
    if (hp_type_is_levels(pixels->stored) && pixels->hole.value >= 1 << pixels->bits)
        pixels->hole = (hp_hole){0};
    pixels->hole_bits = bits_of(pixels->hole.value, pixels->stored);
    if (pixels->photometric == PHOTOMETRIC_PALETTE)
        return load_palette(pixels, tiff, reader, error);
    /* A mask or a scan stays one of single bits, wherever a palette would stay one. */
    const hp_read_options *options = &reader->options;
    if (pixels->bits == 1 && pixels->stored == HP_U8 && !pixels->alpha && options->keep_palette &&
        options->kept_types & HP_BIT(HP_BOOL))
        pixels->stored = HP_BOOL;
    hp_type type = hp_reader_delivered_type(reader, pixels->stored);
    if (hp_type_is_levels(type) && pixels->bits % 8)
        reader->description.max_level = (1 << pixels->bits) - 1;
    bool ok =
        hp_reader_set_image(reader, pixels->width, pixels->height, pixels->samples, type, error);
    reader->description.stored_type = pixels->stored;
    reader->description.hole = delivered_hole(pixels, type);
    return ok;
}
