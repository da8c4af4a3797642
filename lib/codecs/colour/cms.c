#include "codecs/colour/cms.h"

#include <stdlib.h>
#include <string.h>

#include "codecs/colour/profile.h"

static cmsCIExyY xyy_of(const float point[2])
{
    return (cmsCIExyY){point[0], point[1], 1};
}

static cmsHPROFILE create_profile(cmsContext context, const hp_space *space, bool gray)
{
    enum { SRGB_KIND = 4 };
    const double srgb[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    cmsToneCurve *curve = space->curve.kind == HP_CURVE_SRGB
                              ? cmsBuildParametricToneCurve(context, SRGB_KIND, srgb)
                              : cmsBuildGamma(context, space->curve.exponent);
    if (gray)
        return cmsCreateGrayProfileTHR(context, cmsD50_xyY(), curve);
    const hp_chromaticities *stated = &space->primaries;
    cmsCIExyY white = xyy_of(stated->white);
    cmsCIExyYTRIPLE primaries = {xyy_of(stated->red), xyy_of(stated->green), xyy_of(stated->blue)};
    return cmsCreateRGBProfileTHR(context, &white, &primaries,
                                  (cmsToneCurve *[]){curve, curve, curve});
}

static cmsUInt32Number pixel_format(int colours, hp_type type)
{
    int space = colours == 1 ? PT_GRAY : colours == 3 ? PT_RGB : PT_CMYK;
    return COLORSPACE_SH(space) | CHANNELS_SH(colours) | BYTES_SH(hp_type_bytes(type)) |
           FLAVOR_SH(colours == 4 && type != HP_F32) | FLOAT_SH(type == HP_F32);
}

typedef struct {
    hp_cms_request request;
    bool for_few_pixels; /* so it is not worth making tables */
    cmsHTRANSFORM transform;
} transform_order;

static void create_transform(cmsContext context, void *argument)
{
    transform_order *order = argument;
    const hp_cms_request *request = &order->request;
    bool gray = request->colours == 1;
    hp_space space = hp_space_of(&(hp_colour){.linear = request->to_linear}, gray);
    cmsHPROFILE source = cmsOpenProfileFromMemTHR(context, request->profile.data,
                                                  (cmsUInt32Number)request->profile.size);
    cmsHPROFILE target = gray || request->to_linear ? create_profile(context, &space, gray)
                                                    : cmsCreate_sRGBProfileTHR(context);
    /* Without its one-pixel cache a transform can be shared by threads. The optimised tables would
     * throw away most of the precision of 16 bits, and the usual few points miss the dark end of a
     * gray curve. */
    bool tables = !order->for_few_pixels && request->out == HP_U8;
    cmsUInt32Number flags = cmsFLAGS_NOCACHE | (tables ? 0 : cmsFLAGS_NOOPTIMIZE) |
                            (gray ? cmsFLAGS_GRIDPOINTS(255) : 0);
    if (source && target)
        order->transform = cmsCreateTransformTHR(
            context, source, pixel_format(request->colours, request->in), target,
            pixel_format(gray ? 1 : 3, request->out), INTENT_PERCEPTUAL, flags);
}

bool hp_cms_transform(hp_cms_guard *guard, const hp_cms_request *request, cmsHTRANSFORM *transform,
                      hp_error *error)
{
    transform_order order = {*request};
    bool ok = hp_cms_guard_run(guard, create_transform, &order, error);
    *transform = order.transform;
    return ok;
}

bool hp_cms_changes_nothing(hp_cms_guard *guard, const hp_cms_request *request, bool *unchanged,
                            hp_error *error)
{
    enum { STEPS = 8, PIXELS = STEPS * STEPS * STEPS };
    static const uint8_t levels[STEPS] = {0, 6, 16, 40, 80, 128, 192, 255};
    transform_order order = {*request, .for_few_pixels = true};
    order.request.in = order.request.out = HP_U8;
    *unchanged = false;
    if (request->colours == 4)
        return true;
    if (!hp_cms_guard_run(guard, create_transform, &order, error))
        return false;
    if (!order.transform)
        return true;
    uint8_t before[PIXELS][3], after[PIXELS][3];
    for (int i = 0; i < PIXELS; i++)
        for (int c = 0, rest = i; c < 3; c++, rest /= STEPS)
            before[i][c] = levels[rest % STEPS];
    cmsDoTransform(order.transform, before, after, 3 * PIXELS / request->colours);
    *unchanged = true;
    for (int i = 0; i < PIXELS; i++)
        for (int c = 0; c < 3; c++)
            *unchanged &= abs(before[i][c] - after[i][c]) <= 1;
    return true;
}

typedef struct {
    const hp_space *space;
    bool gray;
    uint8_t *data;
    cmsUInt32Number bytes; /* the room at first, and then what is used; 0 on failure */
} profile_order;

static void save_profile(cmsContext context, void *argument)
{
    profile_order *order = argument;
    cmsHPROFILE profile = create_profile(context, order->space, order->gray);
    if (!profile || !cmsSaveProfileToMem(profile, order->data, &order->bytes))
        order->bytes = 0;
}

bool hp_cms_make_profile(const hp_space *space, bool gray, hp_bytes *profile, hp_arena *arena,
                         hp_error *error)
{
    enum { ROOM = 4096, DATE_AT = 24 };
    static const uint8_t start_of_2000[12] = {2000 >> 8, 2000 & 255, 0, 1, 0, 1};
    profile_order order = {space, gray, hp_arena_zeroed(arena, ROOM, 1, error), ROOM};
    hp_cms_guard *guard = order.data ? hp_cms_guard_open(arena, error) : NULL;
    bool ok = guard && hp_cms_guard_run(guard, save_profile, &order, error);
    hp_cms_guard_close(guard);
    if (!ok)
        return false;
    memcpy(order.data + DATE_AT, start_of_2000, sizeof start_of_2000); /* it puts the time there */
    *profile = (hp_bytes){order.data, hp_profile_length(order.data, order.bytes)};
    return profile->size ||
           hp_fail(error, "no ICC profile can state its colour space; add --to-srgb");
}

typedef struct {
    hp_bytes profile;
    hp_profile_name *name;
} name_query;

static void read_name(cmsContext context, void *argument)
{
    const name_query *query = argument;
    cmsHPROFILE profile = cmsOpenProfileFromMemTHR(context, query->profile.data,
                                                   (cmsUInt32Number)query->profile.size);
    if (profile)
        cmsGetProfileInfoASCII(profile, cmsInfoDescription, "en", "US", query->name->text,
                               sizeof query->name->text);
}

bool hp_cms_profile_name(hp_bytes profile, hp_profile_name *name, hp_arena *arena, hp_error *error)
{
    *name = (hp_profile_name){""};
    hp_cms_guard *guard = hp_cms_guard_open(arena, error);
    bool ok = guard && hp_cms_guard_run(guard, read_name, &(name_query){profile, name}, error);
    hp_cms_guard_close(guard);
    for (char *letter = name->text; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            *letter = '?';
    if (!name->text[0])
        *name = (hp_profile_name){"unnamed"};
    return ok;
}
