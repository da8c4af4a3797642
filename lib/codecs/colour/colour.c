/* Colour conversions on load: CMYK to RGB, and through an ICC profile to sRGB. */
#include <string.h>

#include "codecs/codecs.h"
#include "codecs/colour/cms_guard.h"

/* JPEG stores inks inverted, as Adobe does, so a sample is already 255 - ink. */
static void cmyk_to_rgb(const hp_reader *reader, const void *in, void *out)
{
    const uint8_t *restrict inks = in;
    uint8_t *restrict rgb = out;
    int64_t width = reader->tensor.shape.w;
    for (int64_t x = 0; x < width; x++)
        for (int c = 0; c < 3; c++)
            rgb[3 * x + c] = (uint8_t)((inks[4 * x + c] * inks[4 * x + 3] + 127) / 255);
}

static void through_profile(const hp_reader *reader, const void *in, void *out)
{
    cmsDoTransform(reader->transform, in, out, (cmsUInt32Number)reader->tensor.shape.w);
}

static int64_t big_endian_word(const uint8_t *at)
{
    return (int64_t)at[0] << 24 | at[1] << 16 | at[2] << 8 | at[3];
}

int64_t hp_profile_length(const uint8_t *data, int64_t bytes)
{
    enum { SIGNATURE_AT = 36, TAG_COUNT_AT = 128, TAGS_AT = 132, TAG_BYTES = 12 };
    if (bytes < TAGS_AT || memcmp(data + SIGNATURE_AT, "acsp", 4) != 0)
        return 0;
    int64_t length = big_endian_word(data);
    int64_t tags_end = TAGS_AT + TAG_BYTES * big_endian_word(data + TAG_COUNT_AT);
    if (length > bytes || tags_end > length)
        return 0;
    /* A tag is a name, an offset and a size. */
    for (const uint8_t *tag = data + TAGS_AT; tag < data + tags_end; tag += TAG_BYTES)
        if (big_endian_word(tag + 4) + big_endian_word(tag + 8) > length)
            return 0;
    return length;
}

static int colour_channels(const hp_reader *reader)
{
    return reader->palette.entries ? 3 : (int)reader->tensor.shape.c - reader->alpha;
}

static bool profile_fits(const hp_reader *reader)
{
    enum { SPACE_AT = 16, HEADER_BYTES = 128 };
    int channels = colour_channels(reader);
    const char *space = channels == 1 ? "GRAY" : channels == 3 ? "RGB " : "CMYK";
    return reader->colour.profile_bytes >= HEADER_BYTES &&
           memcmp(reader->colour.profile + SPACE_AT, space, 4) == 0;
}

/* sRGB, or gray with its curve. */
static cmsHPROFILE create_target(cmsContext context, bool gray)
{
    if (!gray)
        return cmsCreate_sRGBProfileTHR(context);
    const double srgb[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    return cmsCreateGrayProfileTHR(context, cmsD50_xyY(),
                                   cmsBuildParametricToneCurve(context, 4, srgb));
}

static cmsUInt32Number pixel_format(const hp_reader *reader, int channels)
{
    int space = channels == 1 ? PT_GRAY : channels == 3 ? PT_RGB : PT_CMYK;
    return COLORSPACE_SH(space) | CHANNELS_SH(channels) | EXTRA_SH(reader->alpha) |
           BYTES_SH(hp_type_bytes(reader->tensor.type)) | FLAVOR_SH(channels == 4);
}

static void create_transform(cmsContext context, void *argument)
{
    hp_reader *reader = argument;
    int from = colour_channels(reader), to = from == 1 ? 1 : 3;
    cmsHPROFILE source = cmsOpenProfileFromMemTHR(context, reader->colour.profile,
                                                  (cmsUInt32Number)reader->colour.profile_bytes);
    cmsHPROFILE target = create_target(context, to == 1);
    /* Without its one-pixel cache a transform can be shared by threads. The optimised 16-bit
     * tables would throw away most of the precision of those samples, and the usual few points
     * miss the dark end of a gray curve. */
    cmsUInt32Number flags = cmsFLAGS_NOCACHE | (reader->alpha ? cmsFLAGS_COPY_ALPHA : 0) |
                            (reader->tensor.type == HP_U16 ? cmsFLAGS_NOOPTIMIZE : 0) |
                            (from == 1 ? cmsFLAGS_GRIDPOINTS(255) : 0);
    if (source && target)
        reader->transform =
            cmsCreateTransformTHR(context, source, pixel_format(reader, from), target,
                                  pixel_format(reader, to), INTENT_PERCEPTUAL, flags);
}

static bool open_transform(hp_reader *reader, hp_error *error)
{
    reader->cms = hp_cms_guard_open(reader->arena, error);
    if (!reader->cms || !hp_cms_guard_run(reader->cms, create_transform, reader, error))
        return false;
    reader->recolour = through_profile;
    reader->colour = (hp_colour){0};
    return reader->transform ||
           hp_fail(error,
                   "its ICC profile cannot be used; leave out --to-srgb to keep the samples");
}

bool hp_colour_open(hp_reader *reader, hp_error *error)
{
    reader->recoloured = reader->tensor;
    if (reader->cmyk)
        reader->recoloured.shape.c = 3;
    if (reader->colour.profile && !profile_fits(reader)) {
        reader->colour.profile = NULL;
        reader->colour.profile_unusable = true;
    }
    if (reader->colour.profile_unusable && reader->options.to_srgb) {
        hp_warn(reader->warnings,
                "its ICC profile is damaged or not for its channels, and is ignored");
        reader->colour.profile_unusable = false; /* so that a writer does not say it again */
    }
    if (reader->colour.profile && reader->options.to_srgb)
        return open_transform(reader, error);
    if (reader->cmyk) {
        reader->recolour = cmyk_to_rgb;
        reader->colour.profile = NULL;
    }
    return true;
}

void hp_colour_close(hp_reader *reader)
{
    hp_cms_guard_close(reader->cms);
    reader->cms = NULL;
}
