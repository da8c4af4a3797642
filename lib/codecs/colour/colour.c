#include "codecs/colour/colour.h"

#include <string.h>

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

static void deep_cmyk_to_rgb(const hp_reader *reader, const void *in, void *out)
{
    const uint16_t *inks = in;
    uint16_t *rgb = out;
    for (int64_t x = 0; x < reader->tensor.shape.w; x++)
        for (int c = 0; c < 3; c++)
            rgb[3 * x + c] =
                (uint16_t)(((uint32_t)inks[4 * x + c] * inks[4 * x + 3] + 32767) / 65535);
}

/* Little CMS knows only levels that fill their type. */
static void stretch_levels(const hp_reader *reader, const void *in, void *out)
{
    uint32_t top = reader->description.max_level;
    for (int64_t i = 0; i < reader->tensor.shape.w * reader->tensor.shape.c; i++) {
        if (reader->tensor.type == HP_U8)
            ((uint8_t *)out)[i] = (uint8_t)((((const uint8_t *)in)[i] * 255u + top / 2) / top);
        else
            ((uint16_t *)out)[i] = (uint16_t)((((const uint16_t *)in)[i] * 65535u + top / 2) / top);
    }
}

static void through_profile(const hp_reader *reader, const void *in, void *out)
{
    if (reader->description.max_level) {
        stretch_levels(reader, in, out);
        in = out;
    }
    cmsDoTransform(reader->transform, in, out, (cmsUInt32Number)reader->tensor.shape.w);
}

static int colour_channels(const hp_reader *reader)
{
    return reader->description.palette.entries
               ? 3
               : (int)reader->tensor.shape.c - reader->description.alpha;
}

static bool profile_fits(const hp_reader *reader)
{
    enum { SPACE_AT = 16, HEADER_BYTES = 128 };
    int channels = colour_channels(reader);
    const char *space = channels == 1 ? "GRAY" : channels == 3 ? "RGB " : "CMYK";
    return (channels == 1 || channels == 3 || reader->description.cmyk) &&
           reader->description.colour.profile.size >= HEADER_BYTES &&
           memcmp(reader->description.colour.profile.data + SPACE_AT, space, 4) == 0;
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
    return COLORSPACE_SH(space) | CHANNELS_SH(channels) | EXTRA_SH(reader->description.alpha) |
           BYTES_SH(hp_type_bytes(reader->tensor.type)) | FLAVOR_SH(channels == 4) |
           FLOAT_SH(!hp_type_is_levels(reader->tensor.type));
}

static void create_transform(cmsContext context, void *argument)
{
    hp_reader *reader = argument;
    int from = colour_channels(reader), to = from == 1 ? 1 : 3;
    cmsHPROFILE source =
        cmsOpenProfileFromMemTHR(context, reader->description.colour.profile.data,
                                 (cmsUInt32Number)reader->description.colour.profile.size);
    cmsHPROFILE target = create_target(context, to == 1);
    /* Without its one-pixel cache a transform can be shared by threads. The optimised 16-bit
     * tables would throw away most of the precision of those samples, and the usual few points
     * miss the dark end of a gray curve. */
    cmsUInt32Number flags = cmsFLAGS_NOCACHE |
                            (reader->description.alpha ? cmsFLAGS_COPY_ALPHA : 0) |
                            (reader->tensor.type == HP_U16 ? cmsFLAGS_NOOPTIMIZE : 0) |
                            (from == 1 ? cmsFLAGS_GRIDPOINTS(255) : 0);
    if (source && target)
        reader->transform =
            cmsCreateTransformTHR(context, source, pixel_format(reader, from), target,
                                  pixel_format(reader, to), INTENT_PERCEPTUAL, flags);
}

static bool open_transform(hp_reader *reader, hp_error *error)
{
    if (reader->tensor.shape.c > 1 && !reader->tensor.interleaved)
        return hp_fail(error, "--to-srgb does not take its separate planes; leave that out");
    reader->cms = hp_cms_guard_open(reader->arena, error);
    if (!reader->cms || !hp_cms_guard_run(reader->cms, create_transform, reader, error))
        return false;
    reader->recolour = through_profile;
    reader->description.colour = (hp_colour){0};
    return reader->transform ||
           hp_fail(error,
                   "its ICC profile cannot be used; leave out --to-srgb to keep the samples");
}

bool hp_colour_open(hp_reader *reader, hp_error *error)
{
    reader->recoloured = reader->tensor;
    if (reader->description.cmyk)
        reader->recoloured.shape.c = 3;
    if (reader->description.colour.profile.data && !profile_fits(reader)) {
        reader->description.colour.profile.data = NULL;
        reader->description.colour.profile_unusable = true;
    }
    if (reader->description.colour.profile_unusable && reader->options.to_srgb) {
        hp_warn(reader->warnings,
                "its ICC profile is damaged or not for its channels, and is ignored");
        reader->description.colour.profile_unusable =
            false; /* so that a writer does not say it again */
    }
    if (reader->description.colour.profile.data && reader->options.to_srgb)
        return open_transform(reader, error);
    if (reader->description.cmyk) {
        reader->recolour = reader->tensor.type == HP_U8 ? cmyk_to_rgb : deep_cmyk_to_rgb;
        reader->description.colour.profile.data = NULL;
    }
    return true;
}

void hp_colour_close(hp_reader *reader)
{
    hp_cms_guard_close(reader->cms);
    reader->cms = NULL;
}

typedef struct {
    const hp_colour *colour;
    hp_profile_name *name;
} name_query;

static void read_name(cmsContext context, void *argument)
{
    const name_query *query = argument;
    cmsHPROFILE profile = cmsOpenProfileFromMemTHR(context, query->colour->profile.data,
                                                   (cmsUInt32Number)query->colour->profile.size);
    if (profile)
        cmsGetProfileInfoASCII(profile, cmsInfoDescription, "en", "US", query->name->text,
                               sizeof query->name->text);
}

bool hp_colour_profile_name(const hp_colour *colour, hp_profile_name *name, hp_arena *arena,
                            hp_error *error)
{
    *name = (hp_profile_name){""};
    hp_cms_guard *guard = hp_cms_guard_open(arena, error);
    bool ok = guard && hp_cms_guard_run(guard, read_name, &(name_query){colour, name}, error);
    hp_cms_guard_close(guard);
    for (char *letter = name->text; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            *letter = '?';
    if (!name->text[0])
        *name = (hp_profile_name){"unnamed"};
    return ok;
}

bool hp_colour_fit(hp_reader *reader, const hp_codec *output, int channels, hp_error *error)
{
    (void)reader, (void)output, (void)channels, (void)error;
    return true;
}

bool hp_colour_restate(hp_writer *writer, hp_error *error)
{
    (void)writer, (void)error;
    return true;
}
